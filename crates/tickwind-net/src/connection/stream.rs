//! Messages that arrive once each, in order: cut into numbered segments, sent until acknowledged.

use super::Violation;
use std::collections::VecDeque;
use std::ops::Range;
use tickwind_wire::{BitWriter, Bytes, Data, Sink, Source};

/// The most bytes in a segment, so that one fits a datagram with any header.
const SEGMENT: usize = 896;
/// The most that a segment's number, flags and length take.
const SEGMENT_HEADER: usize = 14;
/// How many segments may be unacknowledged: about 1.5 MB/s at a round trip of 150 ms.
const WINDOW: u64 = 256;

#[derive(Debug)]
struct Segment {
    message: Bytes,
    range: Range<usize>,
    /// The last packet that it was sent in, or 0.
    packet: u64,
}

#[derive(Debug, Default)]
pub(super) struct Sender {
    /// Messages not yet cut up, and how much of the first has been.
    waiting: VecDeque<Bytes>,
    cut: usize,
    /// From number `first` on; `None` once acknowledged.
    window: VecDeque<Option<Segment>>,
    first: u64,
    /// In order.
    due: VecDeque<u64>,
    /// Bytes not yet acknowledged, headers included, so that empty messages count too.
    queued: usize,
}

impl Sender {
    pub fn push(&mut self, message: Bytes) {
        self.queued += message.len() + SEGMENT_HEADER;
        self.waiting.push_back(message);
    }

    pub fn queued(&self) -> usize {
        self.queued
    }

    /// Whether there is anything to [`write`](Self::write).
    pub fn has_due(&mut self) -> bool {
        while let Some(message) =
            self.waiting.front().filter(|_| (self.window.len() as u64) < WINDOW)
        {
            let range = self.cut..message.len().min(self.cut + SEGMENT);
            self.due.push_back(self.first + self.window.len() as u64);
            self.cut = if range.end == message.len() { 0 } else { range.end };
            self.window.push_back(Some(Segment { message: message.clone(), range, packet: 0 }));
            if self.cut == 0 {
                self.waiting.pop_front();
            }
        }
        !self.due.is_empty()
    }

    /// Fills the packet with this number from what is due.
    pub fn write(&mut self, sequence: u64, out: &mut BitWriter) {
        let mut room = SEGMENT + SEGMENT_HEADER;
        while let Some(&number) = self.due.front() {
            let Segment { message, range, packet } =
                self.window[(number - self.first) as usize].as_mut().expect("what is due is held");
            let Some(left) = room.checked_sub(range.len() + SEGMENT_HEADER) else { break };
            (room, *packet) = (left, sequence);
            out.flag(true);
            out.varint(number);
            out.flag(range.end == message.len());
            out.blob(&message[range.clone()]);
            self.due.pop_front();
        }
        out.flag(false);
    }

    /// Each segment is in one packet at a time, and each packet has one fate.
    pub fn settle(&mut self, sequence: u64, delivered: bool) {
        for (number, held) in (self.first..).zip(&mut self.window) {
            if held.as_ref().is_none_or(|segment| segment.packet != sequence) {
                continue;
            } else if !delivered {
                self.due.insert(self.due.partition_point(|&due| due < number), number);
            } else if let Some(Segment { message, range, .. }) = held.take() {
                self.queued -=
                    range.len() + if range.end == message.len() { SEGMENT_HEADER } else { 0 };
            }
        }
        while self.window.pop_front_if(|segment| segment.is_none()).is_some() {
            self.first += 1;
        }
    }
}

#[derive(Debug, Default)]
pub(super) struct Receiver {
    /// From number `next` on, the segments that have come, each with whether it ends a message.
    early: VecDeque<Option<(bool, Bytes)>>,
    next: u64,
    message: Vec<u8>,
}

impl Receiver {
    /// Takes in a packet's segments. False if some are beyond the window, which happens when
    /// messages are not being polled; the packet then goes unacknowledged, and the sender waits.
    pub fn read(&mut self, input: &mut impl Source) -> Result<bool, Violation> {
        while input.flag()? {
            let (number, ends, bytes) = (input.varint()?, input.flag()?, Bytes::read(input)?);
            if bytes.len() > SEGMENT {
                return Err(Violation::TooLarge(SEGMENT));
            } else if number >= self.next + 2 * WINDOW {
                return Ok(false);
            } else if number >= self.next {
                let at = (number - self.next) as usize;
                self.early.resize(self.early.len().max(at + 1), None);
                self.early[at] = Some((ends, bytes));
            }
        }
        Ok(true)
    }

    pub fn poll(&mut self, max_message: usize) -> Result<Option<Bytes>, Violation> {
        while let Some((ends, bytes)) = self.early.pop_front_if(|first| first.is_some()).flatten() {
            self.next += 1;
            if self.message.len() + bytes.len() > max_message {
                return Err(Violation::TooLarge(max_message));
            }
            if ends && self.message.is_empty() {
                return Ok(Some(bytes));
            }
            self.message.extend_from_slice(&bytes);
            if ends {
                return Ok(Some(std::mem::take(&mut self.message).into()));
            }
        }
        Ok(None)
    }
}
