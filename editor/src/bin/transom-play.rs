fn main() -> std::process::ExitCode {
    transom_runtime::player_main()
}
