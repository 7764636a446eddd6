//! Runs the game as the command line says.

fn main() -> std::process::ExitCode {
    movers::game().run()
}
