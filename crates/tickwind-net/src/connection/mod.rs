//! Acknowledged payloads and reliable messages, over datagrams that may be lost, doubled or late.

mod acks;
mod fragments;
mod parity;
mod stream;

use acks::{Arrivals, LossMeter, Report};
use fragments::Assembler;
use std::collections::VecDeque;
use std::time::Duration;
use stream::{Receiver, Sender};
use tickwind_wire::{BitReader, BitWriter, Bytes, DecodeError, Sink, Source};

/// No datagram is larger, so that each fits one of QUIC's on any path.
pub const MAX_DATAGRAM: usize = 1150;

/// The first byte of a datagram. Values from [`FIRST_FOREIGN_TAG`] on are for the layer above.
const WHOLE: u8 = 0;
const FRAGMENT: u8 = 1;
pub(crate) const FIRST_FOREIGN_TAG: u8 = 2;

/// How long a connection with nothing to say waits before it shows that it is alive.
const HEARTBEAT: Duration = Duration::from_millis(500);
/// A packet is given up for lost after this long at the least, if no later one is acknowledged.
const MIN_TIMEOUT: Duration = Duration::from_millis(500);
/// No round trip counts as longer, or a peer that answered ever later would keep packets from
/// being given up, and their records would pile up.
const MAX_ROUND_TRIP: Duration = Duration::from_secs(2);
/// A sequence number from here on is not believed. No honest sender gets near it.
const MAX_SEQUENCE: u64 = 1 << 62;

/// What a [`Connection`] will take from the other end.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ConnectionLimits {
    /// The most bytes in one reliable message. 4 KiB unless set.
    pub max_message: usize,
    /// The most bytes in one payload. 16 KiB unless set.
    pub max_payload: usize,
}

impl Default for ConnectionLimits {
    fn default() -> Self {
        Self { max_message: 4 << 10, max_payload: 16 << 10 }
    }
}

/// Something that an honest peer never sends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    /// Bits that spell nothing.
    #[error("a packet is malformed: {0}")]
    Malformed(#[from] DecodeError),
    /// More bytes than this limit.
    #[error("a message is over the limit of {0} bytes")]
    TooLarge(usize),
}

/// Names a payload that was sent. Later ones compare greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct PayloadId(u64);

/// What became of a payload.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The other end has accepted it.
    Delivered,
    /// It has not said so in good time. The payload may have arrived all the same.
    Lost,
}

#[derive(Debug)]
enum Cargo {
    /// Only acknowledgements.
    Nothing,
    Payload,
    Segments,
}

/// One end of a conversation over datagrams.
///
/// A *payload* is sent once, arrives at most once and in any order, and its sender learns its
/// [`Fate`]. A *message* arrives exactly once and in order. Either may exceed a datagram.
/// `examples/own_protocol.rs` builds a small game on nothing else.
#[derive(Debug)]
pub struct Connection {
    limits: ConnectionLimits,
    /// From sequence number `first_sent` on: when each was sent, and its cargo until it is settled.
    sent: VecDeque<(Duration, Option<Cargo>)>,
    first_sent: u64,
    newest_acked: u64,
    last_sent_at: Option<Duration>,
    fates: VecDeque<(PayloadId, Fate)>,
    arrivals: Arrivals,
    owes_report: bool,
    sender: Sender,
    receiver: Receiver,
    assembler: Assembler,
    /// Smoothed, without and with the time that the other end takes to answer.
    round_trip: Option<(Duration, Duration)>,
    loss: LossMeter,
    bytes: [u64; 2],
    packet: BitWriter,
}

impl Connection {
    /// A conversation that has not begun.
    pub fn new(limits: ConnectionLimits) -> Self {
        Self {
            limits,
            sent: VecDeque::new(),
            first_sent: 1,
            newest_acked: 0,
            last_sent_at: None,
            fates: VecDeque::new(),
            arrivals: Arrivals::new(),
            owes_report: false,
            sender: Sender::default(),
            receiver: Receiver::default(),
            assembler: Assembler::default(),
            round_trip: None,
            loss: LossMeter::default(),
            bytes: [0; 2],
            packet: BitWriter::new(),
        }
    }

    /// Sends a payload now, as one or more calls to `transmit`.
    pub fn send_payload(
        &mut self,
        now: Duration,
        payload: &[u8],
        transmit: &mut impl FnMut(&[u8]),
    ) -> PayloadId {
        self.begin_packet(now, true);
        self.packet.extend_aligned(payload);
        PayloadId(self.end_packet(now, Cargo::Payload, transmit))
    }

    /// Queues a message for the next [`flush`](Self::flush).
    pub fn send_message(&mut self, message: Bytes) {
        self.sender.push(message);
    }

    /// Sends the messages that are due, an acknowledgement if one is owed, or a heartbeat. Call it
    /// once a tick, after any payloads, which carry acknowledgements too.
    pub fn flush(&mut self, now: Duration, transmit: &mut impl FnMut(&[u8])) {
        self.flush_within(u64::MAX, now, transmit);
    }

    /// As [`flush`](Self::flush), but once it has sent `budget` bytes, the other messages wait.
    pub fn flush_within(&mut self, budget: u64, now: Duration, transmit: &mut impl FnMut(&[u8])) {
        self.give_up_on_overdue(now);
        let quiet = self.last_sent_at.is_none_or(|at| now.saturating_sub(at) >= HEARTBEAT);
        let (owed, before) = (self.owes_report || quiet, self.bytes_sent());
        while self.bytes_sent() - before < budget && self.sender.has_due() {
            self.begin_packet(now, false);
            self.sender.write(self.first_sent + self.sent.len() as u64, &mut self.packet);
            self.end_packet(now, Cargo::Segments, transmit);
        }
        if owed && self.bytes_sent() == before {
            self.begin_packet(now, false);
            self.packet.flag(false);
            self.end_packet(now, Cargo::Nothing, transmit);
        }
    }

    fn begin_packet(&mut self, now: Duration, has_payload: bool) {
        self.packet.clear();
        self.packet.bits(WHOLE.into(), 8);
        self.packet.varint(self.first_sent + self.sent.len() as u64);
        self.arrivals.write_report(now, &mut self.packet);
        self.packet.flag(has_payload);
    }

    fn end_packet(&mut self, now: Duration, cargo: Cargo, transmit: &mut impl FnMut(&[u8])) -> u64 {
        let (sequence, packet) = (self.first_sent + self.sent.len() as u64, self.packet.as_bytes());
        let mut send = |datagram: &[u8]| {
            self.bytes[0] += datagram.len() as u64;
            transmit(datagram);
        };
        if packet.len() <= MAX_DATAGRAM {
            send(packet);
        } else {
            let mut datagram = BitWriter::new();
            fragments::split(packet, self.loss.share(), |index, piece| {
                datagram.clear();
                datagram.bits(FRAGMENT.into(), 8);
                [sequence, packet.len() as u64, index as u64]
                    .into_iter()
                    .for_each(|number| datagram.varint(number));
                datagram.extend_aligned(piece);
                send(datagram.as_bytes());
            });
        }
        self.sent.push_back((now, Some(cargo)));
        (self.last_sent_at, self.owes_report) = (Some(now), false);
        sequence
    }

    /// Takes in a datagram that arrived at `now`. If it completes a new payload, `accept` is called
    /// with it; the sender is told of it only if that returns true.
    pub fn receive(
        &mut self,
        now: Duration,
        datagram: &[u8],
        accept: impl FnOnce(&[u8]) -> bool,
    ) -> Result<(), Violation> {
        self.bytes[1] += datagram.len() as u64;
        if datagram.first() != Some(&FRAGMENT) {
            return self.receive_packet(now, datagram, accept);
        }
        let mut input = BitReader::new(&datagram[1..]);
        let (sequence, length, index) = (input.varint()?, input.varint()?, input.varint()?);
        if length > (self.limits.max_payload + MAX_DATAGRAM) as u64 || index > length {
            return Err(Violation::TooLarge(self.limits.max_payload));
        }
        if self.arrivals.is_new(sequence)
            && let Some(packet) =
                self.assembler.add(sequence, length as usize, index as usize, input.rest())?
        {
            return self.receive_packet(now, &packet, accept);
        }
        Ok(())
    }

    fn receive_packet(
        &mut self,
        now: Duration,
        packet: &[u8],
        accept: impl FnOnce(&[u8]) -> bool,
    ) -> Result<(), Violation> {
        let mut input = BitReader::new(packet);
        let (tag, sequence) = (input.bits(8)?, input.varint()?);
        if tag != u64::from(WHOLE) || sequence >= MAX_SEQUENCE {
            return Err(DecodeError::Invalid("an unknown kind of packet").into());
        }
        let (report, has_payload) = (Report::read(&mut input)?, input.flag()?);
        if !self.arrivals.is_new(sequence) || !self.arrivals.believes(sequence) {
            return Ok(());
        }
        self.take_report(now, &report);
        // A bare acknowledgement is not answered, or two quiet ends would never stop.
        let needs_answer = has_payload || input.clone().flag()?;
        if if has_payload { accept(input.rest()) } else { self.receiver.read(&mut input)? } {
            self.arrivals.insert(sequence, now);
            self.owes_report |= needs_answer;
        }
        Ok(())
    }

    fn take_report(&mut self, now: Duration, report: &Report) {
        let end = self.first_sent + self.sent.len() as u64;
        let Some(newest) = report.runs.first().map(|run| *run.end()).filter(|&newest| newest < end)
        else {
            return;
        };
        if newest > self.newest_acked && newest >= self.first_sent {
            let whole = now
                .saturating_sub(self.sent[(newest - self.first_sent) as usize].0)
                .min(MAX_ROUND_TRIP);
            let sample = (whole.saturating_sub(report.held), whole);
            let smooth = |old: Duration, new: Duration| {
                Duration::from_nanos((old.as_nanos() as u64 * 7 + new.as_nanos() as u64) / 8)
            };
            self.round_trip = Some(
                self.round_trip
                    .map_or(sample, |old| (smooth(old.0, sample.0), smooth(old.1, sample.1))),
            );
        }
        self.newest_acked = self.newest_acked.max(newest);
        for run in report.runs.iter().rev() {
            for sequence in self.first_sent.max(*run.start())..=*run.end() {
                self.settle(sequence, Fate::Delivered);
            }
        }
    }

    fn give_up_on_overdue(&mut self, now: Duration) {
        let answer = self.round_trip.map_or(MIN_TIMEOUT, |times| times.1);
        while let Some((sent_at, cargo)) = self.sent.front() {
            let patience = || match self.first_sent < self.newest_acked {
                true => answer + answer / 4 + Duration::from_millis(30),
                false => MIN_TIMEOUT + answer + answer,
            };
            if cargo.is_some() && now.saturating_sub(*sent_at) <= patience() {
                break;
            }
            self.settle(self.first_sent, Fate::Lost);
            self.sent.pop_front();
            self.first_sent += 1;
        }
    }

    fn settle(&mut self, sequence: u64, fate: Fate) {
        let Some(cargo) = self.sent[(sequence - self.first_sent) as usize].1.take() else { return };
        match cargo {
            Cargo::Nothing => return,
            Cargo::Payload => self.fates.push_back((PayloadId(sequence), fate)),
            Cargo::Segments => self.sender.settle(sequence, fate == Fate::Delivered),
        }
        // Silence is an outage or a sleeping peer, and says nothing of the link's quality.
        if sequence <= self.newest_acked {
            self.loss.count(fate == Fate::Lost);
        }
    }

    /// The next message from the other end. While messages go unpolled, it is made to wait.
    pub fn poll_message(&mut self) -> Result<Option<Bytes>, Violation> {
        self.receiver.poll(self.limits.max_message)
    }

    /// The next payload whose fate has become known. Each is reported once, so keep polling.
    pub fn poll_fate(&mut self) -> Option<(PayloadId, Fate)> {
        self.fates.pop_front()
    }

    /// The smoothed round trip, without the time that the other end holds a packet.
    pub fn round_trip(&self) -> Duration {
        self.round_trip.map_or(Duration::ZERO, |times| times.0)
    }

    /// The share of recent packets lost on the way out. It starts at 5% until it knows better.
    pub fn loss_out(&self) -> f32 {
        self.loss.share()
    }

    /// The same, on the way in.
    pub fn loss_in(&self) -> f32 {
        self.arrivals.loss.share()
    }

    /// The bytes of messages that the other end has yet to acknowledge.
    pub fn queued_bytes(&self) -> usize {
        self.sender.queued()
    }

    /// All the bytes of all the datagrams sent.
    pub fn bytes_sent(&self) -> u64 {
        self.bytes[0]
    }

    /// All the bytes of all the datagrams received.
    pub fn bytes_received(&self) -> u64 {
        self.bytes[1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lone_wild_sequence_numbers_are_passed_over_and_a_real_leap_costs_one_packet() {
        let [mut near, mut wild, mut far] =
            [(); 3].map(|()| Connection::new(ConnectionLimits::default()));
        let mut arrives = |from: &mut Connection| {
            let (now, mut taken) = (Duration::ZERO, false);
            from.send_payload(now, &[1], &mut |datagram| {
                far.receive(now, datagram, |_| !std::mem::replace(&mut taken, true)).unwrap();
            });
            taken
        };
        wild.first_sent = 1 << 30;
        for _ in 0..3 {
            assert!(arrives(&mut near) && !arrives(&mut wild));
        }
        near.first_sent += 50_000;
        assert_eq!([(); 3].map(|()| arrives(&mut near)), [false, true, true]);
    }

    #[test]
    fn sequence_numbers_pass_32_bits_and_every_payload_has_its_true_fate() {
        let [mut near, mut far] = [(); 2].map(|()| Connection::new(ConnectionLimits::default()));
        near.first_sent = u64::from(u32::MAX) - 100;
        let mut expected = Vec::new();
        for step in 0..400 {
            let (now, lost) = (Duration::from_millis(step * 10), step % 7 == 3);
            let mut deliver =
                |datagram: &[u8]| _ = lost || far.receive(now, datagram, |_| true).is_ok();
            if step < 200 {
                let id = near.send_payload(now, &[1], &mut deliver);
                expected.push((id, if lost { Fate::Lost } else { Fate::Delivered }));
            }
            near.flush(now, &mut deliver);
            far.flush(now, &mut |datagram| near.receive(now, datagram, |_| true).unwrap());
        }
        let mut fates: Vec<_> = std::iter::from_fn(|| near.poll_fate()).collect();
        fates.sort_by_key(|fate| fate.0);
        assert_eq!(fates, expected);
    }
}
