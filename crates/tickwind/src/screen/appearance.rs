//! What an entity's components say that it looks like.

use crate::Look;
use tickwind_ecs::{Entity, World};
use tickwind_math::{Pose, Vec3, vec3};
use tickwind_plugins::Figure;
use tickwind_sim::{Assets, Body, Character, Collider, Geometry, ModelId};
use tickwind_view::{Mesh, Style, primitives};

/// Capsules whose proportions are within one part in this many share a mesh.
const CAPSULE_STEPS: f32 = 64.0;

/// A mesh of unit size, which instances scale.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Form {
    Sphere,
    Cube,
    Cylinder,
    Cone,
    /// By its half height over its radius, since its caps cannot be stretched.
    Capsule(u16),
    Model(ModelId),
    /// The [`Geometry`] of the entity at an index, by its digest. No other shares its mesh.
    Custom(u32, u64),
}

/// All that decides how an entity is drawn, but for where.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Appearance {
    pub entity: Entity,
    pub form: Form,
    pub style: Style,
    /// How far the mesh's centre is above the entity's origin.
    pub lift: f64,
}

impl Appearance {
    pub fn of(world: &World, entity: Entity, assets: &Assets) -> Option<Self> {
        let look = world.get::<Look>(entity).map(|look| *look);
        let figure = world.get::<Figure>(entity).map(|figure| *figure);
        let figure = figure.filter(|figure| assets.has_model(figure.prefab));
        let look =
            look.or(figure.map(|_| Look::new(0xffffff))).filter(|_| world.has::<Pose>(entity))?;
        let character = world.get::<Character>(entity).map(|character| {
            (
                Collider::Capsule(character.radius, character.height / 2.0 - character.radius),
                character.height / 2.0,
            )
        });
        let body = || world.get::<Body>(entity).map(|body| (body.collider, 0.0));
        let own = figure.map(|figure| Collider::Model(figure.prefab)).or(look.shape);
        let (shape, lift) = own.map(|shape| (shape, 0.0)).or(character).or_else(body)?;
        let (form, scale) = match shape {
            Collider::Sphere(radius) => (Form::Sphere, Vec3::splat(radius)),
            Collider::Box(half) => (Form::Cube, half),
            Collider::Cylinder(radius, half) => (Form::Cylinder, vec3(radius, half, radius)),
            Collider::Cone(radius, half) => (Form::Cone, vec3(radius, half, radius)),
            Collider::Capsule(radius, half) => {
                (Form::Capsule((half / radius * CAPSULE_STEPS).round() as u16), Vec3::splat(radius))
            }
            Collider::Model(id) if assets.has_model(id) => {
                (Form::Model(id), figure.map_or(Vec3::ONE, |figure| figure.scale))
            }
            Collider::Custom => {
                (Form::Custom(entity.index(), world.get::<Geometry>(entity)?.digest()), Vec3::ONE)
            }
            _ => return None,
        };
        Some(Self {
            entity,
            form,
            style: Style::new(look.color()).scale(scale).finish(look.surface()),
            lift: lift.into(),
        })
    }

    /// How far it reaches from its origin. The reach of a custom shape is not known here.
    pub fn radius(&self, assets: &Assets) -> f32 {
        let corner = match self.form {
            Form::Model(id) => assets.bounds(id).map_or(Vec3::ONE, |(a, b)| a.abs().max(b.abs())),
            Form::Capsule(steps) => vec3(1.0, 1.0 + f32::from(steps) / CAPSULE_STEPS, 1.0),
            Form::Custom(..) => return f32::MAX,
            _ => Vec3::ONE,
        };
        (corner * self.style.scale).length()
    }

    /// The mesh of anything but a model.
    pub fn mesh(&self, world: &World, assets: &Assets) -> Option<Mesh> {
        Some(match self.form {
            Form::Sphere => primitives::sphere(1.0),
            Form::Cube => primitives::cuboid(Vec3::ONE),
            Form::Cylinder => primitives::cylinder(1.0, 1.0),
            Form::Cone => primitives::cone(1.0, 1.0),
            Form::Capsule(steps) => primitives::capsule(1.0, f32::from(steps) / CAPSULE_STEPS),
            Form::Custom(..) => {
                faceted(&world.get::<Geometry>(self.entity)?.shape(assets).ok()?.triangles())
            }
            Form::Model(_) => return None,
        })
    }
}

pub(crate) fn faceted(triangles: &[[Vec3; 3]]) -> Mesh {
    let indices = (0..triangles.len() as u32).map(|at| [3 * at, 3 * at + 1, 3 * at + 2]);
    let mut mesh =
        Mesh { positions: triangles.concat(), triangles: indices.collect(), ..Mesh::default() };
    mesh.shade_flat();
    mesh
}
