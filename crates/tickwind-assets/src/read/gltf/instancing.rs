//! `EXT_mesh_gpu_instancing`. Each instance becomes a child that shows its node's meshes.

use super::{Gltf, schema};
use crate::error::{Place, Result, ensure};
use crate::{Model, Node, Transform};
use tickwind_math::{Quat, Vec3, Vec4};

/// `places` gives the model's index of each of the file's nodes.
pub(super) fn expand(gltf: &Gltf, places: &[usize], model: &mut Model) -> Result<()> {
    for (index, (source, &place)) in gltf.document.nodes.iter().zip(places).enumerate() {
        let transforms = transforms(gltf, &source.extensions.instancing);
        let transforms = transforms.at(format_args!("nodes[{index}]: EXT_mesh_gpu_instancing"))?;
        if transforms.is_empty() {
            continue;
        }
        let original = &mut model.nodes[place];
        let copy = Node {
            parent: Some(place),
            meshes: std::mem::take(&mut original.meshes),
            morph_weights: original.morph_weights.clone(),
            hidden: original.hidden,
            ..Node::default()
        };
        let lists = (copy.meshes.len() + copy.morph_weights.len()) * size_of::<usize>();
        gltf.context.charge(transforms.len(), size_of::<Node>() + lists)?;
        model
            .nodes
            .extend(transforms.into_iter().map(|transform| Node { transform, ..copy.clone() }));
    }
    Ok(())
}

fn transforms(gltf: &Gltf, source: &schema::Instancing) -> Result<Vec<Transform>> {
    let read = |name, width| match source.attributes.get(name) {
        Some(&accessor) => gltf.numbers(accessor, width).at(name),
        None => Ok(Vec::new()),
    };
    let (moves, turns, scales) = (read("TRANSLATION", 3)?, read("ROTATION", 4)?, read("SCALE", 3)?);
    let (moves, turns, scales) = (moves.as_chunks().0, turns.as_chunks().0, scales.as_chunks().0);
    let counts = [moves.len(), turns.len(), scales.len()];
    let count = counts.into_iter().max().unwrap_or(0);
    ensure!(
        counts.iter().all(|it| [0, count].contains(it)),
        "its lists differ in length: {counts:?}"
    );
    gltf.context.charge(count, size_of::<Transform>())?;
    let transform = |at| Transform {
        translation: moves.get(at).copied().map_or(Vec3::ZERO, Vec3::from_array),
        rotation: Quat::from_vec4(
            turns.get(at).copied().map_or(Vec4::W, Vec4::from_array).normalize_or(Vec4::W),
        ),
        scale: scales.get(at).copied().map_or(Vec3::ONE, Vec3::from_array),
    };
    Ok((0..count).map(transform).collect())
}
