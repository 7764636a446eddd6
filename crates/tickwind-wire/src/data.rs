use crate::{BitReader, BitWriter, DecodeError, Layout, Schema, Sink, Source};
use tickwind_math::Digest;

/// A value that can be encoded exactly, hashed and described. Derive it.
///
/// It has two forms. The *exact* form is for hashes, saves and prediction. The *packed* form is
/// for inputs, messages and things in motion: in it, rotations and poses are rounded, and so is
/// any field with a `range` or a `precision`.
///
/// ```
/// # use tickwind_wire::{Data, pack, unpack};
/// #[derive(Data, Clone)]
/// struct Aim {
///     #[data(range = -1.5..=1.5, precision = 0.001)]
///     pitch: f32,
///     #[data(range = 1..=9)]
///     weapon: u8,
/// }
///
/// let bytes = pack(&Aim { pitch: 7.0, weapon: 3 });
/// assert_eq!(bytes.len(), 2);
/// assert_eq!(unpack::<Aim>(&bytes)?.pitch, 1.5);
/// # Ok::<(), tickwind_wire::DecodeError>(())
/// ```
///
/// A type can change after values of it have been saved. Attributes say what became of the old ones:
///
/// ```
/// # use tickwind_wire::Data;
/// #[derive(Data, Clone)]
/// #[data(dropped = "debt")]
/// struct Wallet {
///     #[data(was = "coins")]
///     gold: u32,
///     #[data(default = 100)]
///     limit: u32,
/// }
/// ```
///
/// A type may not contain itself, since its [`Schema`] would have no end.
pub trait Data: Clone + Send + Sync + 'static {
    /// Whether the packed form differs from the exact one.
    const ROUNDS: bool = false;

    /// A cheap value to fill an unused slot with.
    fn blank() -> Self;

    /// Writes every bit of the value.
    fn write(&self, out: &mut impl Sink);

    /// Reads what [`write`](Self::write) wrote.
    fn read(input: &mut impl Source) -> Result<Self, DecodeError>;

    /// The layout of what [`write`](Self::write) writes.
    fn schema() -> Schema;

    /// The same, with what it takes to read the type's earlier versions.
    fn layout() -> Layout {
        Self::schema().into()
    }

    /// Writes the packed form.
    fn write_packed(&self, out: &mut impl Sink) {
        self.write(out);
    }

    /// Reads what [`write_packed`](Self::write_packed) wrote.
    fn read_packed(input: &mut impl Source) -> Result<Self, DecodeError> {
        Self::read(input)
    }
}

/// The exact encoding of `value`.
pub fn encode(value: &impl Data) -> Vec<u8> {
    let mut out = BitWriter::new();
    value.write(&mut out);
    out.into_bytes()
}

/// The value that `bytes` encode, with nothing left over.
pub fn decode<T: Data>(bytes: &[u8]) -> Result<T, DecodeError> {
    read_all(BitReader::new(bytes), T::read)
}

/// The packed encoding of `value`. To reuse a buffer, call [`Data::write_packed`].
pub fn pack(value: &impl Data) -> Vec<u8> {
    let mut out = BitWriter::new();
    value.write_packed(&mut out);
    out.into_bytes()
}

/// The value packed in `bytes`, with nothing left over and no infinite number.
pub fn unpack<T: Data>(bytes: &[u8]) -> Result<T, DecodeError> {
    read_all(BitReader::new(bytes).finite_only(), T::read_packed)
}

impl BitReader<'_> {
    /// As [`decode`], by this reader's rules about NaN and infinity.
    pub fn read_whole<T: Data>(self) -> Result<T, DecodeError> {
        read_all(self, T::read)
    }
}

pub(crate) fn read_all<'a, T>(
    mut input: BitReader<'a>,
    read: impl FnOnce(&mut BitReader<'a>) -> Result<T, DecodeError>,
) -> Result<T, DecodeError> {
    let value = read(&mut input)?;
    if input.bits_left() < 8 { Ok(value) } else { Err(DecodeError::Invalid("bytes past its end")) }
}

/// A hash of every bit of `value`, equal on all platforms.
#[inline]
pub fn digest(value: &impl Data) -> u64 {
    let mut digest = Digest::default();
    value.write(&mut digest);
    digest.finish()
}

/// Whether any number in `value` is NaN, which no peer would accept.
pub fn holds_nan(value: &impl Data) -> bool {
    struct Probe(bool);

    impl Sink for Probe {
        fn bits(&mut self, _: u64, _: u32) {}
        fn varint(&mut self, _: u64) {}
        fn blob(&mut self, _: &[u8]) {}
        fn note_nan(&mut self) {
            self.0 = true;
        }
    }

    let mut probe = Probe(false);
    value.write(&mut probe);
    probe.0
}
