//! A display of its own under Xvfb, driven by xdotool. `make test` installs both.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::wait_until;

pub struct Running(pub Child);

impl Drop for Running {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

pub struct Screen {
    display: String,
    _server: Running,
}

impl Screen {
    pub fn new() -> Self {
        let arguments = ["-displayfd", "1", "-screen", "0", "1440x900x24", "-noreset", "-nolisten", "tcp"];
        let mut server = Running(
            Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).spawn().expect("Xvfb is needed: run make test"),
        );
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { display: format!(":{number}"), _server: server }
    }

    /// Gives the program once its window of this title has the keyboard.
    pub fn launch(&self, program: &str, folder: &Path, argument: &str, title: &str) -> Running {
        let mut command = Command::new(program);
        command
            .args(argument.split_whitespace())
            .current_dir(folder)
            .env("DISPLAY", &self.display)
            .env_remove("WAYLAND_DISPLAY");
        // No such server runs, so the editor opens only if it prefers X11, under which files can be dropped.
        command.envs((program == env!("CARGO_BIN_EXE_transom")).then_some(("WAYLAND_DISPLAY", folder.join("wayland"))));
        let running = Running(command.env("TRANSOM_HOME", folder.join("home")).spawn().unwrap());
        wait_until("the window opens", || self.xdotool(&format!("search --onlyvisible --name {title} windowfocus")));
        running
    }

    pub fn xdotool(&self, words: &str) -> bool {
        let output = Command::new("xdotool").args(words.split(' ')).env("DISPLAY", &self.display).output();
        output.expect("xdotool is needed: run make test").status.success()
    }
}
