//! Linux's joystick files. gilrs would make libudev a need of every build, a server's too.
//!
//! The codes are those of the kernel's `input-event-codes.h`.

use super::Pad;
use std::fs::{self, File};
use std::io::{ErrorKind, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::time::{Duration, Instant};
use tickwind_input::{InputEvent, PadButton, PadStick};

/// How often new gamepads are looked for, and among how many of `/dev/input/js*`.
const SCAN_GAP: Duration = Duration::from_secs(2);
const SLOTS: usize = 8;

const BTN_JOYSTICK: usize = 0x120;
const BTN_SOUTH: usize = 0x130;
const ABS_RX: usize = 3;
/// Sony's and Nintendo's drivers number the face buttons by position. The rest follow Xbox's labels.
const BY_POSITION: [&str; 2] = ["054c", "057e"];

#[derive(Default)]
pub(crate) struct Pads {
    slots: [Option<(File, Joystick)>; SLOTS],
    scanned: Option<Instant>,
}

impl Pads {
    pub fn poll(&mut self, events: &mut Vec<InputEvent>) {
        let scan = self.scanned.is_none_or(|scanned| scanned.elapsed() > SCAN_GAP);
        if scan {
            self.scanned = Some(Instant::now());
        }
        for (index, slot) in self.slots.iter_mut().enumerate() {
            if scan && slot.is_none() {
                *slot = open(index);
            }
            slot.take_if(|(file, joystick)| !joystick.read(file, events));
        }
    }
}

fn open(index: usize) -> Option<(File, Joystick)> {
    let fact = |name| fs::read_to_string(format!("/sys/class/input/js{index}/device/{name}")).ok();
    let (keys, axes) = (fact("capabilities/key")?, fact("capabilities/abs")?);
    let joystick = Joystick::new(&keys, &axes, &fact("id/vendor")?)?;
    let mut options = File::options();
    let file =
        options.read(true).custom_flags(libc::O_NONBLOCK).open(format!("/dev/input/js{index}"));
    Some((file.ok()?, joystick))
}

struct Joystick {
    /// The code of each button and axis, by the number that its events carry.
    buttons: Vec<usize>,
    axes: Vec<usize>,
    by_position: bool,
    pad: Pad,
}

impl Joystick {
    /// `None` for what is not a gamepad, such as a laptop's accelerometer.
    fn new(keys: &str, axes: &str, vendor: &str) -> Option<Self> {
        let buttons: Vec<_> = set_bits(keys).filter(|&code| code >= BTN_JOYSTICK).collect();
        let (axes, by_position) = (set_bits(axes).collect(), BY_POSITION.contains(&vendor.trim()));
        let is_gamepad = buttons.contains(&BTN_SOUTH);
        is_gamepad.then(|| Self { buttons, axes, by_position, pad: Pad::default() })
    }

    /// Reads all that is waiting, and says whether the pad is still there.
    fn read(&mut self, mut file: impl Read, events: &mut Vec<InputEvent>) -> bool {
        let mut record = [0; 8];
        let error = loop {
            if let Err(error) = file.read_exact(&mut record) {
                break error;
            }
            let [.., low, high, kind, number] = record;
            let (value, number) = (f32::from(i16::from_ne_bytes([low, high])), usize::from(number));
            match (kind & 3, self.buttons.get(number), self.axes.get(number)) {
                (1, Some(&code), _) => self.button(code, value, events),
                (2, _, Some(&code)) => self.axis(code, value / f32::from(i16::MAX), events),
                _ => {}
            }
        };
        let present = error.kind() == ErrorKind::WouldBlock;
        if !present {
            self.pad.unplug(events);
        }
        present
    }

    fn button(&mut self, code: usize, pressure: f32, events: &mut Vec<InputEvent>) {
        let button = match (code, self.by_position) {
            (BTN_SOUTH, _) => PadButton::South,
            (0x131, _) => PadButton::East,
            (0x133, true) | (0x134, false) => PadButton::North,
            (0x133 | 0x134, _) => PadButton::West,
            // From the bumpers to Start, and then the cross, they are in the same order as ours.
            (0x136..=0x13b, _) => PadButton::ALL[PadButton::LeftBumper as usize + code - 0x136],
            (0x220..=0x223, _) => PadButton::ALL[PadButton::Up as usize + code - 0x220],
            (0x13d, _) => PadButton::LeftThumb,
            (0x13e, _) => PadButton::RightThumb,
            _ => return,
        };
        self.pad.squeeze(button, pressure, events);
    }

    fn axis(&mut self, code: usize, value: f32, events: &mut Vec<InputEvent>) {
        use PadButton::{Down, Left, LeftTrigger, Right, RightTrigger, Up};
        // Over Bluetooth the right stick is often Z and RZ, and the triggers a brake and a throttle.
        match (code, self.axes.contains(&ABS_RX)) {
            (0, _) => self.pad.tilt(PadStick::Left, 0, value, events),
            (1, _) => self.pad.tilt(PadStick::Left, 1, -value, events),
            (ABS_RX, _) | (2, false) => self.pad.tilt(PadStick::Right, 0, value, events),
            (4, _) | (5, false) => self.pad.tilt(PadStick::Right, 1, -value, events),
            (2 | 10, _) => self.pad.squeeze(LeftTrigger, (value + 1.0) / 2.0, events),
            (5 | 9, _) => self.pad.squeeze(RightTrigger, (value + 1.0) / 2.0, events),
            (16 | 17, _) => {
                let [back, forth] = if code == 16 { [Left, Right] } else { [Up, Down] };
                self.pad.squeeze(back, f32::from(value < -0.5), events);
                self.pad.squeeze(forth, f32::from(value > 0.5), events);
            }
            _ => {}
        }
    }
}

/// The bits that are set in one of sysfs's maps: words in hexadecimal, the highest first.
fn set_bits(map: &str) -> impl Iterator<Item = usize> {
    const BITS: usize = usize::BITS as usize;
    map.split_whitespace().rev().enumerate().flat_map(|(index, word)| {
        let word = usize::from_str_radix(word, 16).unwrap_or(0);
        (0..BITS).filter(move |bit| word >> bit & 1 == 1).map(move |bit| index * BITS + bit)
    })
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;
    use InputEvent::{Squeezed, Tilted};
    use tickwind_math::Vec2;

    #[test]
    fn an_xbox_pad_is_read_by_position_and_lets_go_when_unplugged() {
        assert!(Joystick::new("0\n", "7\n", "0000\n").is_none(), "an accelerometer is no pad");
        let mut pad = Joystick::new("7cdb000000000000 0 0 0 0\n", "3003f\n", "045e\n").unwrap();
        let record = |kind: u8, number: u8, value: i16| {
            [&[0; 4][..], &value.to_ne_bytes(), &[kind, number]].concat()
        };
        let file = [record(1, 2, 1), record(2, 1, -32767), record(2, 5, 32767), record(1, 99, 1)];
        let mut events = Vec::new();
        assert!(!pad.read(&file.concat()[..], &mut events));
        let (west, trigger) = (PadButton::West, PadButton::RightTrigger);
        let held = [Squeezed(west, 1.0), Tilted(PadStick::Left, Vec2::Y), Squeezed(trigger, 1.0)];
        let let_go =
            [Squeezed(west, 0.0), Squeezed(trigger, 0.0), Tilted(PadStick::Left, Vec2::ZERO)];
        assert_eq!(events, [held, let_go].concat());
    }
}
