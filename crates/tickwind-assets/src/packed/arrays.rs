//! Long arrays of numbers, laid out so that they compress: each lane by itself, as differences from the
//! element before, with the first bytes of all those together, then the second, and so on.

use crate::error::{Error, Result, ensure};
use tickwind_math::{Vec2, Vec3, Vec4};

/// Something of up to four words.
pub(super) trait Element: Copy {
    const LANES: usize;
    /// Whether its words are floats, which must be finite.
    const IS_FLOAT: bool;
    fn words(self) -> [u32; 4];
    fn from_words(words: [u32; 4]) -> Self;
}

macro_rules! elements {
    ($($kind:ty, $lanes:literal, $is_float:literal: $to:expr, $from:expr;)*) => {$(
        impl Element for $kind {
            const LANES: usize = $lanes;
            const IS_FLOAT: bool = $is_float;

            fn words(self) -> [u32; 4] {
                let own: [u32; $lanes] = $to(self);
                std::array::from_fn(|lane| own.get(lane).copied().unwrap_or(0))
            }

            fn from_words(words: [u32; 4]) -> Self {
                $from(std::array::from_fn::<u32, $lanes, _>(|lane| words[lane]))
            }
        }
    )*};
}

fn bits<const N: usize>(floats: impl Into<[f32; N]>) -> [u32; N] {
    floats.into().map(f32::to_bits)
}

fn floats<const N: usize, T: From<[f32; N]>>(words: [u32; N]) -> T {
    words.map(f32::from_bits).into()
}

elements! {
    f32, 1, true: |it: f32| [it.to_bits()], |[it]: [u32; 1]| f32::from_bits(it);
    Vec2, 2, true: bits, floats;
    Vec3, 3, true: bits, floats;
    Vec4, 4, true: bits, floats;
    u32, 1, false: |it| [it], |[it]: [u32; 1]| it;
    [u32; 2], 2, false: std::convert::identity, std::convert::identity;
    [u32; 3], 3, false: std::convert::identity, std::convert::identity;
    [u16; 4], 4, false: |it: [u16; 4]| it.map(u32::from), |it: [u32; 4]| it.map(|it| it as u16);
}

pub(super) trait Visitor {
    fn visit<T: Element>(&mut self, array: &mut Vec<T>) -> Result<()>;
}

/// Takes each array's elements away, and writes them.
pub(super) struct Writer(pub Vec<u8>);

impl Visitor for Writer {
    fn visit<T: Element>(&mut self, array: &mut Vec<T>) -> Result<()> {
        let array = std::mem::take(array);
        self.0.extend((array.len() as u32).to_le_bytes());
        for lane in 0..T::LANES {
            let words = array.iter().map(|element| element.words()[lane]);
            let steps =
                words.scan(0, |last, word| Some(word.wrapping_sub(std::mem::replace(last, word))));
            // Zigzag, so that a small step back has no more set bits than one forward.
            let steps: Vec<_> = steps.map(|step| step << 1 ^ (step as i32 >> 31) as u32).collect();
            (0..4)
                .for_each(|byte| self.0.extend(steps.iter().map(|step| step.to_le_bytes()[byte])));
        }
        Ok(())
    }
}

pub(super) struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.0.split_off(..length).ok_or_else(|| Error::new("it is cut short"))
    }

    pub fn count(&mut self) -> Result<usize> {
        Ok(self.take(4)?.iter().rev().fold(0, |count, &byte| count << 8 | usize::from(byte)))
    }
}

impl Visitor for Reader<'_> {
    fn visit<T: Element>(&mut self, array: &mut Vec<T>) -> Result<()> {
        let count = self.count()?;
        let planes = self.take(count.saturating_mul(4 * T::LANES))?;
        let (mut words, mut is_finite) = ([0_u32; 4], true);
        let element = |at| {
            for (lane, word) in words.iter_mut().enumerate().take(T::LANES) {
                let step = u32::from_le_bytes(
                    [0, 1, 2, 3].map(|byte| planes[(4 * lane + byte) * count + at]),
                );
                *word = word.wrapping_add(step >> 1 ^ (step & 1).wrapping_neg());
                is_finite &= !T::IS_FLOAT || f32::from_bits(*word).is_finite();
            }
            T::from_words(words)
        };
        *array = (0..count).map(element).collect();
        ensure!(is_finite, "a number is infinite or NaN");
        Ok(())
    }
}
