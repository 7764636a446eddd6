//! What the methods of a model and of a sheet rely on, which bytes from elsewhere need not hold to.

use crate::error::{Result, ensure, entry};
use crate::{Channel, Interpolation, Limits, Mesh, Model, Node, Property, SpriteSheet};

pub(super) fn model(model: &Model) -> Result<()> {
    model.meshes.iter().try_for_each(|it| mesh(it, model))?;
    for skin in &model.skins {
        ensure!(skin.joints.len() == skin.inverse_binds.len(), "a skin lacks a matrix");
        skin.joints.iter().try_for_each(|&joint| entry(&model.nodes, joint, "node").map(drop))?;
    }
    model.nodes.iter().enumerate().try_for_each(|(index, it)| node(it, index, model))?;
    for clip in &model.clips {
        ensure!(clip.duration.is_finite() && clip.duration >= 0.0, "a clip has no length");
        clip.channels.iter().try_for_each(|it| channel(it, model))?;
    }
    crate::read::check_scene(model, &Limits::default())
}

fn mesh(mesh: &Mesh, model: &Model) -> Result<()> {
    let count = mesh.positions.len();
    let Mesh { normals, tangents, uvs, second_uvs, colors, joints, weights, .. } = mesh;
    let own =
        [normals.len(), tangents.len(), uvs.len(), second_uvs.len(), colors.len(), joints.len()];
    let targets = mesh.morph_targets.iter().flat_map(|it| [it.positions.len(), it.normals.len()]);
    let are_even = own.into_iter().chain(targets).all(|length| [0, count].contains(&length));
    ensure!(are_even && joints.len() == weights.len(), "a mesh's lists differ in length");
    let mut indices = [mesh.triangles.as_flattened(), mesh.lines.as_flattened(), &mesh.points]
        .into_iter()
        .flatten();
    ensure!(indices.all(|&index| (index as usize) < count), "a mesh names a vertex that it lacks");
    mesh.material.map(|index| entry(&model.materials, index, "material")).transpose().map(drop)
}

fn node(node: &Node, index: usize, model: &Model) -> Result<()> {
    ensure!(node.parent.is_none_or(|parent| parent < index), "a node comes before its parent");
    node.light.map(|light| entry(&model.lights, light, "light")).transpose()?;
    let skin = node.skin.map(|skin| entry(&model.skins, skin, "skin")).transpose()?;
    for &mesh in &node.meshes {
        let joints = entry(&model.meshes, mesh, "mesh")?.joints.as_flattened();
        let fits =
            skin.is_none_or(|skin| joints.iter().all(|&it| usize::from(it) < skin.joints.len()));
        ensure!(fits, "a mesh names a joint that its skin lacks");
    }
    Ok(())
}

fn channel(channel: &Channel, model: &Model) -> Result<()> {
    entry(&model.nodes, channel.node, "node")?;
    let each = if channel.interpolation == Interpolation::Cubic { 3 } else { 1 };
    let (values, given) = (channel.times.len() * each, channel.values.len());
    let fits = match channel.property {
        Property::Translation | Property::Scale => given == 3 * values,
        Property::Rotation => given == 4 * values,
        Property::MorphWeights => given.is_multiple_of(values),
    };
    ensure!(
        given > 0 && fits && channel.times.is_sorted(),
        "a channel's keys do not fit its times"
    );
    Ok(())
}

pub(super) fn sheet(sheet: &SpriteSheet) -> Result<()> {
    /// More than a tag of any file can ask for.
    const MOST_SHOWN: usize = 1 << 27;
    ensure!(sheet.size.min_element() > 0 && sheet.scale.is_normal(), "a sheet has no size");
    for frame in &sheet.frames {
        let is_inside = frame.corner.saturating_add(frame.packed_size()).cmple(sheet.size).all();
        ensure!(
            is_inside && frame.pivot.is_finite() && frame.seconds.is_finite(),
            "a frame is unsound"
        );
    }
    for clip in &sheet.clips {
        ensure!(
            !clip.frames.is_empty() && clip.stops_after < Some(MOST_SHOWN),
            "a clip is unsound"
        );
        clip.frames.iter().try_for_each(|&frame| entry(&sheet.frames, frame, "frame").map(drop))?;
    }
    Ok(())
}
