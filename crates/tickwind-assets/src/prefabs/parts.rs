//! The named parts of a prefab that a ray can tell apart.

use crate::Model;
use std::collections::BTreeMap;
use tickwind_math::{Pose, Ray, Vec2, Vec3};
use tickwind_wire::Data;

/// The shape of a [`Part`], about its own origin. The flat ones lie in the XY plane: a ray from a
/// camera meets them where it crosses that, and one that is parallel to it is tested in 2D.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// A ball of this radius.
    Sphere(f32),
    /// A box with these half extents.
    Box(Vec3),
    /// Along Y: the radius, and half the height.
    Cylinder(f32, f32),
    /// Along Y: the radius, and half the height without the caps.
    Capsule(f32, f32),
    /// Flat: a disc of this radius.
    Circle(f32),
    /// Flat: a rectangle with these half extents.
    Rectangle(Vec2),
    /// Flat, along Y: the radius, and half the height without the caps.
    FlatCapsule(f32, f32),
}

impl Volume {
    /// The radius of a ball about its origin that a ray must meet to meet it. A flat one has none.
    pub fn radius(&self) -> f32 {
        match *self {
            Self::Sphere(radius) => radius,
            Self::Box(half) => half.length(),
            Self::Cylinder(radius, half) | Self::Capsule(radius, half) => radius + half,
            Self::Circle(_) | Self::Rectangle(_) | Self::FlatCapsule(..) => f32::INFINITY,
        }
    }

    /// How far along `ray` it begins. A ray that crosses the XY plane meets a flat shape there.
    pub fn meet(&self, ray: &Ray) -> Option<f32> {
        let flat = |test: &dyn Fn(&Ray) -> Option<f32>| {
            if ray.direction.z.abs() <= IN_PLANE * ray.direction.length() {
                return test(&Ray {
                    origin: ray.origin.with_z(0.0),
                    direction: ray.direction.with_z(0.0),
                });
            }
            let distance = ray.plane(Vec3::Z)?;
            (test(&Ray::new(ray.at(distance).with_z(0.0), Vec3::X))? == 0.0).then_some(distance)
        };
        match *self {
            Self::Sphere(radius) => ray.sphere(radius),
            Self::Box(half) => ray.cuboid(half),
            Self::Cylinder(radius, half) => ray.cylinder(radius, half),
            Self::Capsule(radius, half) => ray.capsule(radius, half),
            Self::Circle(radius) => flat(&|ray| ray.sphere(radius)),
            Self::Rectangle(half) => flat(&|ray| ray.cuboid(half.extend(1.0))),
            Self::FlatCapsule(radius, half) => flat(&|ray| ray.capsule(radius, half)),
        }
    }
}

/// A ray counts as lying in the XY plane if the sine of its angle to it is at most this.
const IN_PLANE: f32 = 1e-5;

/// A named piece of a prefab, such as a head, that picking reports.
#[derive(Data, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// What a hit calls it. Several parts may share a name.
    pub name: String,
    /// Its shape.
    pub volume: Volume,
    /// Where it is, in the frame of its bone, or else of the prefab.
    pub offset: Pose,
    /// The node of the model that it follows. If the model has no such node, the part is left out.
    pub bone: Option<String>,
}

impl Part {
    /// A part at the prefab's origin.
    pub fn new(name: &str, volume: Volume) -> Self {
        Self { name: name.into(), volume, offset: Pose::IDENTITY, bone: None }
    }

    /// Sets its offset.
    #[must_use]
    pub fn at(self, offset: Pose) -> Self {
        Self { offset, ..self }
    }

    /// Has it follow a bone.
    #[must_use]
    pub fn on_bone(self, bone: &str) -> Self {
        Self { bone: Some(bone.into()), ..self }
    }
}

pub(super) fn fit_bones(model: &Model) -> Vec<(Part, Option<usize>)> {
    let mut clouds = BTreeMap::<usize, Vec<Vec3>>::new();
    for instance in model.instances() {
        let Some(skin) = instance.skin.map(|skin| &model.skins[skin]) else { continue };
        let mesh = &model.meshes[instance.mesh];
        for (&position, joints) in mesh.positions.iter().zip(&mesh.joints) {
            let joint = usize::from(joints[0]);
            let cloud = clouds.entry(skin.joints[joint]).or_default();
            cloud.push(skin.inverse_binds[joint].transform_point3(position));
        }
    }
    let fit = |(node, cloud): (usize, Vec<Vec3>)| {
        let ((low, high), name) = (crate::model::bounds(&cloud), &model.nodes[node].name);
        let part = Part::new(name, Volume::Box((high - low) / 2.0)).on_bone(name);
        (part.at(low.midpoint(high).as_dvec3().into()), Some(node))
    };
    clouds.into_iter().map(fit).collect()
}
