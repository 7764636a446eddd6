//! From a scene file to a running world.

use super::file::{self, JointKind, Kind, SceneFile};
use anyhow::{Context, Result, bail, ensure};
use std::collections::BTreeMap;
use tickwind_math::{DVec3, Pose, Quat, Vec2, Vec3};
use tickwind_physics::{
    Axis, BodyDef, BodyId, BodyKind, Character, CharacterState, JointDef, Motor, Settings, Shape,
    World,
};

/// A dynamic mesh becomes convex hulls that fill hollows up to this share of its size.
const HOLLOW: f32 = 0.01;
const MAX_HULLS: usize = 64;

pub struct Scene {
    pub world: World,
    pub tick: u32,
    pub ticks: u32,
    dt: f32,
    pub names: BTreeMap<String, BodyId>,
    pub walkers: BTreeMap<BodyId, Walker>,
}

pub struct Walker {
    character: Character,
    walk: Vec2,
    pub state: CharacterState,
}

impl Scene {
    pub fn build(file: &SceneFile) -> Result<Self> {
        let (ticks, rate) = (file.ticks as u32, file.rate.unwrap_or(60.0));
        let is_count = ticks > 0 && f64::from(ticks) == file.ticks;
        ensure!(
            is_count,
            "ticks is {}, but must be a whole number from 1 to {}",
            file.ticks,
            u32::MAX
        );
        ensure!((1.0..=1e5).contains(&rate), "rate is {rate}, but must be from 1 to 100000");
        let mut settings = Settings::default();
        settings.gravity = file.gravity.map_or(settings.gravity, Vec3::from);
        settings.validate()?;

        let (world, names, walkers) = (World::new(settings), BTreeMap::new(), BTreeMap::new());
        let mut scene = Self { world, tick: 0, ticks, dt: 1.0 / rate, names, walkers };
        for (index, body) in file.bodies.iter().enumerate() {
            scene.add_body(body).with_context(|| place("bodies", index, body.name.as_ref()))?;
        }
        for (index, walker) in file.characters.iter().enumerate() {
            scene
                .add_walker(walker)
                .with_context(|| place("characters", index, Some(&walker.name)))?;
        }
        for (index, joint) in file.joints.iter().enumerate() {
            scene.add_joint(joint).with_context(|| place("joints", index, None))?;
        }
        Ok(scene)
    }

    pub fn step(&mut self) -> Result<()> {
        self.tick += 1;
        for (&id, Walker { character, walk, state }) in &mut self.walkers {
            self.world.move_character(id, character, state, *walk, self.dt)?;
        }
        Ok(self.world.step(self.dt)?)
    }

    fn add_body(&mut self, body: &file::Body) -> Result<()> {
        let kind = match body.kind {
            Kind::Static => BodyKind::Static,
            Kind::Kinematic => BodyKind::Kinematic,
            Kind::Dynamic => BodyKind::Dynamic,
        };
        let mut shape = shape(&body.shape).context("shape")?;
        if kind == BodyKind::Dynamic {
            let (min, max) = shape.extent();
            shape = shape.decompose(HOLLOW * min.distance(max), MAX_HULLS)?;
        }
        let mut def = BodyDef::new(kind, shape);
        def.pose = pose(body.position, body.rotation)?;
        def.velocity = body.velocity.into();
        def.angular_velocity = body.angular_velocity.into();
        def.density = body.density.unwrap_or(def.density);
        def.friction = body.friction.unwrap_or(def.friction);
        def.restitution = body.restitution.unwrap_or(def.restitution);
        (def.rolling_resistance, def.ccd) = (body.rolling_resistance, body.ccd);
        let id = self.world.add(def)?;
        body.name.iter().try_for_each(|name| self.name(name, id))
    }

    fn add_walker(&mut self, walker: &file::Character) -> Result<()> {
        let mut character = Character::default();
        character.radius = walker.radius.unwrap_or(character.radius);
        character.height = walker.height.unwrap_or(character.height);
        character.step_height = walker.step_height.unwrap_or(character.step_height);
        character.max_climb = angle("max_climb_deg", walker.max_climb_deg, character.max_climb)?;
        character.min_slide = angle("min_slide_deg", walker.min_slide_deg, character.min_slide)?;
        let id = self.world.add(character.body(walker.position.into())?)?;
        let state = CharacterState::default();
        self.walkers.insert(id, Walker { character, walk: walker.walk.into(), state });
        self.name(&walker.name, id)
    }

    fn add_joint(&mut self, joint: &file::Joint) -> Result<()> {
        let find = |name: &String| {
            let body = self.names.get(name).and_then(|&id| self.world.body(id));
            body.with_context(|| format!("no body is named {name:?}"))
        };
        let (a, second) = (find(&joint.a)?.id(), find(&joint.b)?);
        let b = second.id();
        ensure!(a != b, "{:?} cannot be joined to itself", joint.a);
        let has_axis = matches!(joint.kind, JointKind::Hinge | JointKind::Slider);
        let is_plain = joint.limits.is_none() && joint.motor.is_none();
        ensure!(has_axis || is_plain, "only a hinge or a slider can have limits or a motor");

        // Where a fixed joint or a slider is anchored makes no difference to the motion.
        let anchor = joint.anchor.map(DVec3::from);
        let pivot = anchor.context("`anchor` is missing");
        let anywhere = anchor.unwrap_or(second.pose().position);
        let axis = joint.axis.map(Vec3::from).context("`axis` is missing");
        let motor = joint.motor.map(|file::Motor { speed, max_force }| Motor { speed, max_force });
        let freedom = Axis { limits: joint.limits, motor, spring: None };
        self.world.add_joint(match joint.kind {
            JointKind::Ball => JointDef::ball(a, b, pivot?),
            JointKind::Hinge => JointDef::hinge(a, b, pivot?, axis?, freedom),
            JointKind::Slider => JointDef::slider(a, b, anywhere, axis?, freedom),
            JointKind::Fixed => JointDef::fixed(a, b, anywhere),
        })?;
        Ok(())
    }

    fn name(&mut self, name: &str, id: BodyId) -> Result<()> {
        ensure!(
            self.names.insert(name.to_owned(), id).is_none(),
            "the name {name:?} is used twice"
        );
        Ok(())
    }
}

fn place(list: &str, index: usize, name: Option<&String>) -> String {
    name.map_or_else(|| format!("{list}[{index}]"), |name| format!("{list}[{index}] ({name:?})"))
}

fn angle(key: &str, degrees: Option<f32>, default: f32) -> Result<f32> {
    match degrees {
        None => Ok(default),
        Some(degrees @ 0.0..=90.0) => Ok(degrees.to_radians()),
        Some(degrees) => bail!("{key} is {degrees}, but must be from 0 to 90"),
    }
}

/// A quaternion that was typed with two or three digits is put right.
fn pose(position: [f64; 3], rotation: Option<[f32; 4]>) -> Result<Pose> {
    let rotation = rotation.map_or(Quat::IDENTITY, Quat::from_array);
    let near_unit = (rotation.length() - 1.0).abs() < 0.02;
    ensure!(near_unit, "rotation is {rotation}, but must be a unit quaternion [x, y, z, w]");
    Ok(Pose::new(DVec3::from(position), rotation.normalize()))
}

fn shape(source: &file::Shape) -> Result<Shape> {
    let points = |points: &[[f32; 3]]| points.iter().map(|&p| Vec3::from(p)).collect::<Vec<_>>();
    Ok(match source {
        file::Shape::Sphere(radius) => Shape::sphere(*radius)?,
        file::Shape::Box(half) => Shape::cuboid(Vec3::from(*half))?,
        file::Shape::Capsule { radius, half_height } => Shape::capsule(*radius, *half_height)?,
        file::Shape::Cylinder { radius, half_height } => Shape::cylinder(*radius, *half_height)?,
        file::Shape::Cone { radius, half_height } => Shape::cone(*radius, *half_height)?,
        file::Shape::Hull(corners) => Shape::hull(&points(corners))?,
        file::Shape::Mesh { vertices, triangles } => Shape::mesh(&points(vertices), triangles)?,
        file::Shape::Heightfield { cell, heights } => {
            let columns = heights.first().map_or(0, Vec::len);
            if let Some(row) = heights.iter().position(|row| row.len() != columns) {
                bail!(
                    "heights[{row}] has {} values, but heights[0] has {columns}",
                    heights[row].len()
                );
            }
            Shape::heightfield(&heights.concat(), columns, *cell)?
        }
        file::Shape::Compound(parts) => {
            let placed = parts.iter().enumerate().map(|(index, part)| {
                let build =
                    || anyhow::Ok((shape(&part.shape)?, pose(part.position, part.rotation)?));
                build().with_context(|| format!("compound[{index}]"))
            });
            Shape::compound(placed.collect::<Result<Vec<_>>>()?)?
        }
    })
}
