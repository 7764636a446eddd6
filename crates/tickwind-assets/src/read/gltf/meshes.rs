//! Each primitive becomes a [`Mesh`].

use super::{Gltf, each, schema};
use crate::error::{Error, Place, Result, ensure, entry};
use crate::read::influences::Influences;
use crate::{Mesh, Model, MorphTarget};
use std::{collections::BTreeMap, ops::Range};
use tickwind_math::{Vec2, Vec3, Vec4};

const POINTS: u32 = 0;
const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const TRIANGLES: u32 = 4;
const STRIP: u32 = 5;
const FAN: u32 = 6;

/// A vertex with every attribute but its morph targets.
const VERTEX_BYTES: usize = 80;

/// What one of the file's meshes became.
pub(super) struct Group {
    /// Indices into [`Model::meshes`].
    pub meshes: Range<usize>,
    pub morph_targets: usize,
    /// How many joints a skin needs in order to bend them.
    pub joints: usize,
}

pub(super) fn read(gltf: &Gltf, model: &mut Model) -> Result<Vec<Group>> {
    each(&gltf.document.meshes, "meshes", |source| {
        let read = each(&source.primitives, "primitives", |part| primitive(gltf, part, source))?;
        let first = model.meshes.len();
        model.meshes.extend(read.into_iter().flatten());
        let meshes = &model.meshes[first..];
        let joints = meshes.iter().flat_map(|mesh| mesh.joints.as_flattened());
        Ok(Group {
            meshes: first..model.meshes.len(),
            morph_targets: meshes.iter().map(|mesh| mesh.morph_targets.len()).max().unwrap_or(0),
            joints: joints.max().map_or(0, |&last| usize::from(last) + 1),
        })
    })
}

fn primitive(
    gltf: &Gltf,
    source: &schema::Primitive,
    owner: &schema::Mesh,
) -> Result<Option<Mesh>> {
    let mode = source.mode.unwrap_or(TRIANGLES);
    ensure!(mode <= FAN, "{mode} is not a mode");
    if !source.attributes.contains_key("POSITION") {
        gltf.context.warn("a primitive without positions is left out");
        return Ok(None);
    }
    if let Some(material) = source.material {
        entry(&gltf.document.materials, material, "material")?;
    }
    let mut vertices = Vertices::new(gltf, source)?;
    let mut mesh = Mesh {
        positions: vertices.attribute("POSITION", Vec3::from_array)?,
        normals: vertices.attribute("NORMAL", |xyz| Vec3::from_array(xyz).normalize_or(Vec3::Y))?,
        tangents: vertices.attribute("TANGENT", Vec4::from_array)?,
        uvs: vertices.attribute("TEXCOORD_0", Vec2::from_array)?,
        second_uvs: vertices.attribute("TEXCOORD_1", Vec2::from_array)?,
        colors: vertices.colors()?,
        material: source.material,
        ..Mesh::default()
    };
    vertices.connect(mode, &mut mesh)?;
    (mesh.joints, mesh.weights) = vertices.influences()?;
    mesh.morph_targets = each(&source.targets, "targets", |target| vertices.morph_target(target))?;
    // The names are a convention of exporters, not part of the specification.
    for (index, target) in mesh.morph_targets.iter_mut().enumerate() {
        let name = owner.extras["targetNames"][index].as_str().unwrap_or_default();
        gltf.context.charge(name.len(), 1)?;
        name.clone_into(&mut target.name);
    }
    if mesh.normals.is_empty() && mode >= TRIANGLES {
        let corner = VERTEX_BYTES + mesh.morph_targets.len() * size_of::<Vec3>();
        gltf.context.charge(mesh.triangles.len(), 3 * corner)?;
        mesh.shade_flat();
    }
    mesh.normals.resize(mesh.positions.len(), Vec3::ZERO);
    Ok((mesh.triangles.len() + mesh.lines.len() + mesh.points.len() > 0).then_some(mesh))
}

/// A primitive's attributes, from accessors or from Draco, all of one length.
struct Vertices<'a> {
    gltf: &'a Gltf<'a>,
    source: &'a schema::Primitive,
    #[cfg(feature = "draco")]
    draco: Option<super::draco::Unpacked<'a>>,
    /// Set by the first attribute that is read.
    count: Option<usize>,
}

impl<'a> Vertices<'a> {
    fn new(gltf: &'a Gltf, source: &'a schema::Primitive) -> Result<Self> {
        #[cfg(feature = "draco")]
        let draco = source.extensions.draco.as_ref();
        #[cfg(feature = "draco")]
        let draco = draco.map(|packed| super::draco::Unpacked::new(gltf, packed)).transpose()?;
        Ok(Self {
            gltf,
            source,
            #[cfg(feature = "draco")]
            draco,
            count: None,
        })
    }

    /// Empty if the primitive lacks it.
    fn attribute<const N: usize, T>(
        &mut self,
        name: &str,
        make: fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let Some(&accessor) = self.source.attributes.get(name) else { return Ok(Vec::new()) };
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco
            && let Some(numbers) = draco.numbers(self.gltf, name, accessor, N).at(name)?
        {
            return self.per_vertex(&numbers, make).at(name);
        }
        self.gltf.numbers(accessor, N).and_then(|numbers| self.per_vertex(&numbers, make)).at(name)
    }

    fn per_vertex<const N: usize, T>(
        &mut self,
        numbers: &[f32],
        make: fn([f32; N]) -> T,
    ) -> Result<Vec<T>> {
        let elements = numbers.as_chunks().0;
        let count = *self.count.get_or_insert(elements.len());
        ensure!(
            elements.len() == count,
            "it has {} elements, for {count} vertices",
            elements.len()
        );
        Ok(elements.iter().copied().map(make).collect())
    }

    fn colors(&mut self) -> Result<Vec<Vec4>> {
        let accessor = self.source.attributes.get("COLOR_0");
        match accessor.map(|&index| self.gltf.accessor(index)?.width()) {
            Some(Ok(3)) => self.attribute("COLOR_0", |rgb| Vec3::from_array(rgb).extend(1.0)),
            _ => self.attribute("COLOR_0", Vec4::from_array),
        }
    }

    fn influences(&mut self) -> Result<(Vec<[u16; 4]>, Vec<Vec4>)> {
        let mut vertices = Vec::new();
        for set in 0.. {
            let joints = self.attribute::<4, _>(&format!("JOINTS_{set}"), |joints| joints)?;
            let weights = self.attribute::<4, _>(&format!("WEIGHTS_{set}"), |weights| weights)?;
            ensure!(
                joints.len() == weights.len(),
                "JOINTS_{set} and WEIGHTS_{set} need each other"
            );
            if joints.is_empty() {
                break;
            }
            vertices.resize(joints.len(), Influences::default());
            for (vertex, (joints, weights)) in vertices.iter_mut().zip(joints.iter().zip(weights)) {
                for (&joint, weight) in joints.iter().zip(weights) {
                    ensure!(
                        f32::from(joint as u16) == joint,
                        "JOINTS_{set}: {joint} is not a joint"
                    );
                    vertex.offer(joint as u16, weight);
                }
            }
        }
        Ok(vertices.into_iter().map(|vertex| vertex.finish(0)).unzip())
    }

    fn morph_target(&mut self, accessors: &BTreeMap<String, usize>) -> Result<MorphTarget> {
        let mut offsets = |name| match accessors.get(name) {
            Some(&index) => {
                self.per_vertex(&self.gltf.numbers(index, 3)?, Vec3::from_array).at(name)
            }
            None => Ok(Vec::new()),
        };
        let (mut positions, normals) = (offsets("POSITION")?, offsets("NORMAL")?);
        let count = self.count.unwrap_or(0);
        self.gltf.context.charge(count - positions.len(), size_of::<Vec3>())?;
        positions.resize(count, Vec3::ZERO);
        Ok(MorphTarget { name: String::new(), positions, normals })
    }

    fn indices(&self, count: usize) -> Result<Vec<u32>> {
        #[cfg(feature = "draco")]
        if let Some(draco) = &self.draco {
            return Ok(draco.indices());
        }
        match self.source.indices {
            Some(accessor) => self.gltf.indices(accessor),
            None => Ok((0..count as u32).collect()),
        }
    }

    fn connect(&self, mode: u32, mesh: &mut Mesh) -> Result<()> {
        let count = self.count.unwrap_or(0);
        let indices = self.indices(count).at("indices")?;
        if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
            let index = indices[at];
            return Err(Error::new(format_args!("indices[{at}] is {index}, of {count} vertices")));
        }
        // Draco gives a list of triangles even for a strip.
        let is_unpacked = cfg!(feature = "draco") && self.source.extensions.draco.is_some();
        let mode = if is_unpacked { TRIANGLES } else { mode };
        if mode != TRIANGLES {
            self.gltf.context.charge(indices.len(), size_of::<[u32; 3]>())?;
        }
        let triangle = |(at, three): (usize, &[u32])| match (mode, at % 2) {
            (STRIP, 0) => [three[0], three[1], three[2]],
            (STRIP, _) => [three[0], three[2], three[1]],
            _ => [three[1], three[2], indices[0]],
        };
        match mode {
            POINTS => mesh.points = indices,
            LINES => mesh.lines = indices.as_chunks().0.to_vec(),
            TRIANGLES => mesh.triangles = indices.as_chunks().0.to_vec(),
            STRIP | FAN => mesh.triangles = indices.windows(3).enumerate().map(triangle).collect(),
            _ => {
                let back = indices.first().filter(|_| mode == LINE_LOOP);
                let ends = indices.iter().skip(1).chain(back);
                mesh.lines = indices.iter().zip(ends).map(|(&from, &to)| [from, to]).collect();
            }
        }
        Ok(())
    }
}
