//! The figures of `cargo xtask bench net` and `rewind` that are taken on a made-up clock, and so are the
//! same on any machine. The second argument is the suite.

mod figures;
#[path = "../tests/engine/traffic.rs"]
mod traffic;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/engine/yard.rs"]
mod yard;

fn main() {
    if std::env::args().nth(2).as_deref() == Some("rewind") {
        let megabytes = traffic::bouncing(60.0).len() as f64 / 1e6;
        return figures::report(&[("rewind.replay_mb_per_minute", megabytes)]);
    }
    let [playing, whole] = traffic::join(20_000);
    figures::report(&[
        ("net.churn_kb_per_s", traffic::churn(20.0)),
        ("net.join_s", playing),
        ("net.join_whole_s", whole),
    ]);
}
