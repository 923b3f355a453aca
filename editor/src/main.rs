fn main() -> std::process::ExitCode {
    transom::cli::main()
}
