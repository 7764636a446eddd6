//! `KHR_draco_mesh_compression`.

use super::accessors::{Component, mend};
use super::{Gltf, schema};
use crate::error::{Error, Result, ensure};
use draco_core::{DecodeLimits, DecoderBuffer, MeshDecoder};

/// Roughly what the decoder's tables take for each point and each face.
const WORKING_BYTES: usize = 64;

/// A primitive's decompressed geometry.
pub(super) struct Unpacked<'a> {
    mesh: draco_core::Mesh,
    extension: &'a schema::Draco,
}

impl<'a> Unpacked<'a> {
    pub fn new(gltf: &Gltf, extension: &'a schema::Draco) -> Result<Self> {
        let left = gltf.context.bytes_left();
        let limits = DecodeLimits::default()
            .with_max_points(left / WORKING_BYTES as u64)
            .with_max_faces(left / WORKING_BYTES as u64)
            .with_max_decoded_bytes(left);
        let mut source =
            DecoderBuffer::new(gltf.views.get(extension.buffer_view)?).with_limits(limits);
        let mut mesh = draco_core::Mesh::new();
        MeshDecoder::new()
            .decode(&mut source, &mut mesh)
            .map_err(|cause| Error::new(format_args!("its Draco data is refused: {cause}")))?;
        gltf.context.charge(mesh.num_faces() + mesh.num_points(), size_of::<[u32; 3]>())?;
        Ok(Self { mesh, extension })
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh.faces().iter().flatten().map(|point| point.0).collect()
    }

    /// As [`Gltf::numbers`], or `None` for an attribute that was left uncompressed.
    pub fn numbers(
        &self,
        gltf: &Gltf,
        name: &str,
        index: usize,
        width: usize,
    ) -> Result<Option<Vec<f32>>> {
        let Some(&id) = self.extension.attributes.get(name) else { return Ok(None) };
        let attribute = self.mesh.attribute_by_unique_id(id);
        let attribute = attribute.ok_or_else(|| Error::new("the Draco data lacks it"))?;
        let accessor = gltf.accessor(index)?;
        accessor.require_width(width)?;
        ensure!(
            usize::from(attribute.num_components()) == width,
            "the Draco data has another type"
        );
        gltf.context.charge(self.mesh.num_points(), width * size_of::<f32>())?;

        let mut numbers = attribute.read_f32s(self.mesh.num_points(), width);
        if accessor.normalized {
            let component = Component::parse(accessor.component_type)?;
            numbers.iter_mut().for_each(|number| *number = component.normalize(*number));
        }
        mend(&mut numbers, width, index, gltf.context);
        Ok(Some(numbers))
    }
}
