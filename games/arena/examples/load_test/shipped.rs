//! The server that `tickwind build` ships, which is a game's own `serve`, measured from outside.

use crate::Outcome;
use crate::cases::Case;
use crate::process::{Copy, cpu_seconds, peak_megabytes};
use std::io::{Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::time::{Duration, Instant};

/// For views to fill, and for rooms that have been left to come to rest.
const SETTLING: Duration = Duration::from_secs(10);
const MEASURED: Duration = Duration::from_secs(30);

pub fn measure(case: Case) -> Outcome<Vec<(&'static str, f64)>> {
    let metrics = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
    let flags = "--port 0 --bots 0 --seats 1024 --rooms 1024 --close-after 600 --drain 0";
    let mut server =
        Copy::server(case, &format!("serve {flags} --metrics {metrics} --stop-with-stdin"))?;
    let mut bots = Copy::bots(case, &server.first_line()?)?;
    bots.first_line()?;
    std::thread::sleep(SETTLING);
    let (before, began, cpu) = (Metrics::read(metrics)?, Instant::now(), cpu_seconds(server.id())?);
    std::thread::sleep(MEASURED);
    let (cpu, seconds) = (cpu_seconds(server.id())? - cpu, began.elapsed().as_secs_f64());
    let (after, megabytes) = (Metrics::read(metrics)?, peak_megabytes(server.id())?);
    bots.stop().and(server.stop())?;

    let (players, rooms) = (after.get("players")? as usize, after.get("rooms")? as usize);
    if (players, rooms)
        != (if case == Case::EmptyRooms { 0 } else { case.bots() }, case.rooms() + 1)
    {
        return Err(format!("it ended with {players} players in {rooms} rooms").into());
    }
    let gain = |name| Outcome::Ok(after.get(name)? - before.get(name)?);
    let (ticks, skipped) = (gain("tick_seconds_count")?, gain("skipped_ticks_total")?);
    Ok(match case {
        Case::Rooms if skipped > 0.0 => return Err(format!("it skipped {skipped} ticks").into()),
        Case::Rooms => vec![("net.rooms_cores", cpu / seconds), ("net.rooms_rss_mb", megabytes)],
        Case::EmptyRooms => {
            vec![("net.empty_rooms_cores", cpu / seconds), ("net.empty_rooms_rss_mb", megabytes)]
        }
        _ => vec![
            ("net.thousand_cpu_ms", cpu / ticks * 1e3),
            ("net.thousand_tick_ms", gain("tick_seconds_sum")? / ticks * 1e3),
            ("net.thousand_ticks_per_s", ticks / seconds),
            ("net.thousand_kb_per_s", gain("sent_bytes_total")? / seconds / 1e3 / players as f64),
            (
                "net.thousand_received_kb_per_s",
                gain("received_bytes_total")? / seconds / 1e3 / players as f64,
            ),
            ("net.thousand_rss_mb", megabytes),
        ],
    })
}

struct Metrics(String);

impl Metrics {
    fn read(address: SocketAddr) -> Outcome<Self> {
        let (mut socket, mut page) = (TcpStream::connect(address)?, String::new());
        write!(socket, "GET /metrics HTTP/1.1\r\nHost: {address}\r\nConnection: close\r\n\r\n")?;
        socket.read_to_string(&mut page)?;
        Ok(Self(page))
    }

    fn get(&self, name: &str) -> Outcome<f64> {
        let line = self.0.lines().find_map(|line| line.strip_prefix(&format!("tickwind_{name} ")));
        Ok(line.ok_or_else(|| format!("there is no metric {name}"))?.parse()?)
    }
}
