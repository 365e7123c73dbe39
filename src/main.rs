fn main() -> std::process::ExitCode {
    hookctl::main()
}
