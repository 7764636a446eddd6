//! Typed arrays: interleaved, sparse, normalised or plain.

use super::{Gltf, buffers::slice, schema::Accessor};
use crate::error::{Error, Place, Result, ensure, entry};
use crate::read::context::Context;
use tickwind_math::portable;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn parse(code: u32) -> Result<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Error::new(format_args!("{code} is not a componentType"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The first component in `bytes`, read as unsigned.
    fn bits(self, bytes: &[u8]) -> u32 {
        bytes[..self.size()].iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte))
    }

    fn number(self, bytes: &[u8]) -> f32 {
        let bits = self.bits(bytes);
        match self {
            Self::I8 => f32::from(bits as i8),
            Self::I16 => f32::from(bits as i16),
            Self::U8 | Self::U16 | Self::U32 => bits as f32,
            Self::F32 => f32::from_bits(bits),
        }
    }

    /// Maps the whole range of an integer type to `0..=1` or `-1..=1`.
    pub fn normalize(self, number: f32) -> f32 {
        let greatest = match self {
            Self::I8 => f32::from(i8::MAX),
            Self::U8 => f32::from(u8::MAX),
            Self::I16 => f32::from(i16::MAX),
            Self::U16 => f32::from(u16::MAX),
            Self::U32 => u32::MAX as f32,
            Self::F32 => return number,
        };
        portable::max(number / greatest, -1.0)
    }

    fn require_unsigned(self) -> Result<Self> {
        ensure!(
            matches!(self, Self::U8 | Self::U16 | Self::U32),
            "indices must be unsigned integers"
        );
        Ok(self)
    }
}

impl Accessor {
    /// Components in one element. The other matrices have no use here.
    pub fn width(&self) -> Result<usize> {
        Ok(match self.r#type.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => {
                return Err(Error::new(format_args!("its type {other:?} does not fit its use")));
            }
        })
    }

    pub fn require_width(&self, width: usize) -> Result<()> {
        ensure!(
            self.width()? == width,
            "it is {}, where {width} components are needed",
            self.r#type
        );
        Ok(())
    }
}

/// An element with a NaN or an infinity takes the values of its neighbour, which keeps a vertex
/// near its mesh and a clip's times in order.
pub(super) fn mend(numbers: &mut [f32], width: usize, accessor: usize, context: &Context) {
    let is_sound = |element: &[f32]| element.iter().all(|number| number.is_finite());
    if is_sound(numbers) {
        return;
    }
    context.warn(format_args!("accessors[{accessor}] has an infinity or a NaN, which is replaced"));
    let first = numbers.chunks(width).find(|element| is_sound(element));
    let mut last = first.map_or(vec![0.0; width], <[f32]>::to_vec);
    for element in numbers.chunks_exact_mut(width) {
        match is_sound(element) {
            true => last.copy_from_slice(element),
            false => element.copy_from_slice(&last),
        }
    }
}

impl Gltf<'_> {
    pub fn accessor(&self, index: usize) -> Result<&Accessor> {
        entry(&self.document.accessors, index, "accessor")
    }

    /// An accessor's components in a row, all finite. Each element must have `width` of them.
    pub fn numbers(&self, index: usize, width: usize) -> Result<Vec<f32>> {
        let accessor = self.accessor(index)?;
        let read = || {
            let component = Component::parse(accessor.component_type)?;
            let mut numbers =
                self.elements(accessor, width, |bytes| match accessor.normalized {
                    true => component.normalize(component.number(bytes)),
                    false => component.number(bytes),
                })?;
            mend(&mut numbers, width, index, self.context);
            Ok(numbers)
        };
        read().at(format_args!("accessors[{index}]"))
    }

    pub fn indices(&self, index: usize) -> Result<Vec<u32>> {
        let accessor = self.accessor(index)?;
        let read = || {
            let component = Component::parse(accessor.component_type)?.require_unsigned()?;
            self.elements(accessor, 1, |bytes| component.bits(bytes))
        };
        read().at(format_args!("accessors[{index}]"))
    }

    fn elements<T: Copy + Default>(
        &self,
        accessor: &Accessor,
        width: usize,
        convert: impl Fn(&[u8]) -> T,
    ) -> Result<Vec<T>> {
        accessor.require_width(width)?;
        let size = Component::parse(accessor.component_type)?.size();
        let stored = accessor
            .buffer_view
            .map(|view| self.rows(view, accessor.byte_offset, accessor.count, width * size));
        let stored = stored.transpose()?;
        self.context.charge(accessor.count, width * size_of::<T>())?;

        let mut values = vec![T::default(); accessor.count * width];
        let set = |element: &mut [T], row: &[u8]| {
            element.iter_mut().zip(row.chunks(size)).for_each(|(to, from)| *to = convert(from));
        };
        for (element, row) in values.chunks_mut(width).zip(stored.into_iter().flatten()) {
            set(element, row);
        }
        let Some(sparse) = &accessor.sparse else { return Ok(values) };

        let (count, places, rows) = (sparse.count, &sparse.indices, &sparse.values);
        ensure!(count <= accessor.count, "it has more sparse values than elements");
        let kind = Component::parse(places.component_type)?.require_unsigned()?;
        let places = self.rows(places.buffer_view, places.byte_offset, count, kind.size());
        let rows = self.rows(rows.buffer_view, rows.byte_offset, count, width * size);
        for (place, row) in places.at("sparse.indices")?.zip(rows.at("sparse.values")?) {
            let place = kind.bits(place) as usize;
            ensure!(place < accessor.count, "its sparse index {place} is past its last element");
            set(&mut values[place * width..][..width], row);
        }
        Ok(values)
    }

    /// `count` stretches of a view, each starting with an element of `size` bytes.
    fn rows(
        &self,
        view: usize,
        offset: usize,
        count: usize,
        size: usize,
    ) -> Result<std::slice::Chunks<'_, u8>> {
        let bytes = self.views.get(view)?;
        let stride = match self.document.buffer_views[view].byte_stride {
            0 => size,
            stride => stride,
        };
        ensure!(stride >= size, "bufferViews[{view}] has a stride of {stride}, for {size} bytes");
        let length =
            count.checked_sub(1).map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        Ok(slice(bytes, offset, length).at(format_args!("in bufferViews[{view}]"))?.chunks(stride))
    }
}
