//! One prefab, as it has been loaded.

use super::catalog::Listing;
use std::any::Any;
use std::sync::{Arc, OnceLock};
use tickwind_assets::{Hitbox, Model, Part, Prefab, Property, SpriteSheet, Transform};
use tickwind_math::portable::max;
use tickwind_math::{Vec3, vec3};
use tickwind_physics::Shape;

/// A cubic channel may swing past its keys by about this factor.
const OVERSHOOT: f32 = 1.25;

#[derive(Clone)]
pub(super) enum Look {
    Nothing,
    Model(Arc<Model>),
    Sheet(Arc<SpriteSheet>),
}

/// Each with the node that it follows.
pub(super) type Parts = Vec<(Part, Option<usize>)>;

/// On a client, `look`, `hitbox` and `parts` are set as they arrive. Elsewhere they always are.
pub(super) struct Entry {
    /// Empty for a piece.
    pub name: String,
    pub prefab: Prefab,
    pub look: OnceLock<Look>,
    pub hitbox: OnceLock<Option<Shape>>,
    pub parts: OnceLock<Parts>,
    /// What its prefab derives from its collider. It is set before that is.
    pub derived: OnceLock<Vec<u8>>,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub plan: Option<Arc<dyn Any + Send + Sync>>,
    /// For a piece, a hash of what it is a piece of, and of where in that it lies.
    pub region: Option<u64>,
    /// Where a client gets it from.
    pub listing: Option<Listing>,
    mesh: OnceLock<Result<Shape, String>>,
    bounds: OnceLock<(Vec3, Vec3)>,
    reach: OnceLock<f32>,
}

impl Entry {
    /// With nothing set.
    pub fn new(name: String, prefab: Prefab) -> Self {
        let (look, hitbox, parts, error, warnings, plan, region, listing) = Default::default();
        let (derived, mesh, bounds, reach) = Default::default();
        Self {
            name,
            prefab,
            look,
            hitbox,
            parts,
            derived,
            error,
            warnings,
            plan,
            region,
            listing,
            mesh,
            bounds,
            reach,
        }
    }

    pub fn placeholder(name: String, prefab: Prefab) -> Self {
        let model = Model::placeholder();
        let hitbox = Hitbox::Bounds.cook(&model).ok().flatten().into();
        Self { hitbox, look: Look::Model(Arc::new(model)).into(), ..Self::new(name, prefab) }
    }

    /// What messages call it.
    pub fn origin(&self) -> &str {
        self.prefab.path().unwrap_or(&self.name)
    }

    pub fn model(&self) -> Option<&Arc<Model>> {
        if let Look::Model(model) = self.look.get()? { Some(model) } else { None }
    }

    /// Only once it has arrived.
    pub fn collider(&self) -> Result<Shape, String> {
        let cook = || {
            let model = self.model().ok_or("it has no hitbox and no triangles")?;
            let (vertices, triangles) = model.collision_mesh();
            Shape::mesh(&vertices, &triangles).map_err(|e| format!("it cannot be made solid: {e}"))
        };
        let hitbox = self.hitbox.get().cloned().flatten();
        hitbox.map_or_else(|| self.mesh.get_or_init(cook).clone(), Ok)
    }

    /// The corners of the box around the model at rest.
    pub fn bounds(&self) -> Option<(Vec3, Vec3)> {
        match &self.listing {
            Some(listing) => listing.bounds,
            None => self.model().map(|model| *self.bounds.get_or_init(|| model.bounds())),
        }
    }

    /// How far from the origin any clip can take any named part.
    pub fn reach(&self) -> f32 {
        let Some(parts) = self.parts.get() else { return 0.0 };
        *self.reach.get_or_init(|| {
            let nodes = self.model().map(|model| node_limits(model)).unwrap_or_default();
            let reaches = parts.iter().map(|(part, node)| {
                let (distance, scale) =
                    node.and_then(|node| nodes.get(node).copied()).unwrap_or((0.0, 1.0));
                distance + scale * (part.offset.position.length() as f32 + part.volume.radius())
            });
            reaches.fold(0.0, max) * OVERSHOOT
        })
    }
}

/// For each node, the furthest that it can be from the model's origin, and its greatest scale.
fn node_limits(model: &Model) -> Vec<(f32, f32)> {
    let own = |at: &Transform| (at.translation.length(), at.scale.abs().max_element());
    let mut limits: Vec<_> = model.nodes.iter().map(|node| own(&node.transform)).collect();
    for channel in model.clips.iter().flat_map(|clip| &clip.channels) {
        let keys = channel.values.as_chunks().0.iter().map(|&[x, y, z]| vec3(x, y, z));
        let (distance, scale) = &mut limits[channel.node];
        match channel.property {
            Property::Translation => *distance = keys.map(Vec3::length).fold(*distance, max),
            Property::Scale => *scale = keys.map(|key| key.abs().max_element()).fold(*scale, max),
            _ => {}
        }
    }
    for (index, node) in model.nodes.iter().enumerate() {
        let (above, own) = (node.parent.map_or((0.0, 1.0), |parent| limits[parent]), limits[index]);
        limits[index] = (above.0 + above.1 * own.0, above.1 * own.1);
    }
    limits
}
