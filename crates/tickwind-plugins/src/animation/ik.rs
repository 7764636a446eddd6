//! Hands that reach, feet that meet the ground and heads that look, on top of what the clips do.

use crate::Scene;
use tickwind_assets::{Model, ModelPose};
use tickwind_ecs::{Component, Entity};
use tickwind_math::{DVec3, Mat3, Pose, Ray, Vec3, portable};
use tickwind_sim::Filter;
use tickwind_wire::Data;

/// A foot looks for the ground this many metres above and below the figure's origin.
const STEP: f32 = 0.45;

/// Bends the limbs of a [`Figure`](super::Figure), by inverse kinematics. It changes what is drawn and picked, and
/// what is on bones, and moves no body.
#[derive(Component, Clone, Debug, PartialEq)]
pub struct Ik {
    goals: Vec<Goal>,
    facing: Vec3,
}

#[derive(Data, Clone, Debug, PartialEq)]
struct Goal {
    bone: String,
    aim: Aim,
    weight: f32,
}

#[derive(Data, Clone, Copy, Debug, PartialEq)]
enum Aim {
    Ground,
    Reach(IkTarget),
    /// With the most that it turns, in radians.
    Look(IkTarget, f32),
}

/// What a bone reaches for or looks at: a point in the world, or an entity and a point in its frame.
#[derive(Data, Clone, Copy, Debug, PartialEq)]
pub struct IkTarget(Option<Entity>, DVec3);

impl From<DVec3> for IkTarget {
    fn from(point: DVec3) -> Self {
        Self(None, point)
    }
}

impl From<(Entity, Vec3)> for IkTarget {
    fn from((entity, point): (Entity, Vec3)) -> Self {
        Self(Some(entity), point.as_dvec3())
    }
}

impl Default for Ik {
    fn default() -> Self {
        Self { goals: Vec::new(), facing: Vec3::NEG_Z }
    }
}

impl Ik {
    /// Has this bone, such as a hand, reach for `target` by bending the two above it.
    #[must_use]
    pub fn reach(self, bone: &str, target: impl Into<IkTarget>) -> Self {
        self.with(bone, Aim::Reach(target.into()))
    }

    /// Keeps this foot as far above the ground under it as the clip has it above the figure's origin. The whole figure
    /// sinks to let the lowest foot reach.
    #[must_use]
    pub fn plant(self, foot: &str) -> Self {
        self.with(foot, Aim::Ground)
    }

    /// Turns this bone, such as a head, towards `target`, by at most `limit` radians.
    #[must_use]
    pub fn look(self, bone: &str, target: impl Into<IkTarget>, limit: f32) -> Self {
        self.with(bone, Aim::Look(target.into(), limit))
    }

    /// Has the goal that was last added count for this share, from 0 to 1, so that it can be eased in.
    #[must_use]
    pub fn weight(mut self, weight: f32) -> Self {
        self.goals.last_mut().into_iter().for_each(|goal| goal.weight = weight.clamp(0.0, 1.0));
        self
    }

    /// Says which way the model faces in its entity's frame. −Z unless set.
    #[must_use]
    pub fn facing(self, facing: Vec3) -> Self {
        Self { facing, ..self }
    }

    fn with(mut self, bone: &str, aim: Aim) -> Self {
        self.goals.push(Goal { bone: bone.into(), aim, weight: 1.0 });
        self
    }

    pub(crate) fn apply(
        &self,
        scene: Scene<'_>,
        entity: Entity,
        (model, scale): (&Model, Vec3),
        pose: &mut ModelPose,
    ) {
        let Some(figure) = scene.pose(entity) else { return };
        let report = |cause: &_| scene.game.fault_once(format!("an `Ik` has a bad bone: {cause}"));
        let goals = self
            .goals
            .iter()
            .filter_map(|goal| Some((goal, model.node(&goal.bone).inspect_err(report).ok()?)));
        let (feet, rest): (Vec<_>, Vec<_>) = goals.partition(|(goal, _)| goal.aim == Aim::Ground);

        let targets = feet.iter().map(|&(goal, foot)| {
            let (place, under) = (pose.place_of(model, foot), |it: Vec3| (it * scale).with_y(0.0));
            (
                foot,
                place,
                ground_height(scene, entity, figure, under(place)) * goal.weight / scale.y,
            )
        });
        let targets: Vec<_> = targets.collect();
        sink(
            model,
            pose,
            targets.first().map(|it| it.0),
            targets.iter().map(|it| it.2).fold(0.0, portable::min),
        );
        for (foot, place, rise) in targets {
            pose.reach(model, foot, place + Vec3::Y * rise, self.facing);
        }
        for (goal, bone) in rest {
            let (Aim::Reach(IkTarget(on, point)) | Aim::Look(IkTarget(on, point), _)) = goal.aim
            else {
                continue;
            };
            // A thing that is on one of its own bones could not be placed without this.
            let on = on.map(|on| {
                scene.game.carriers(on).all(|it| it != entity).then(|| scene.pose(on)).flatten()
            });
            let Some(world) = on.map_or(Some(point), |on| Some(on?.to_world(point.as_vec3())))
            else {
                continue;
            };
            let target = figure.to_local(world) / scale;
            match goal.aim {
                Aim::Look(_, limit) => {
                    pose.look_at(model, bone, target, self.facing, limit * goal.weight)
                }
                _ => pose.reach(
                    model,
                    bone,
                    pose.place_of(model, bone).lerp(target, goal.weight),
                    -self.facing,
                ),
            }
        }
    }
}

/// Above the figure's origin, at a point of its own XZ plane. It is 0 with no ground in reach.
fn ground_height(scene: Scene<'_>, entity: Entity, figure: Pose, point: Vec3) -> f32 {
    let ray = Ray {
        origin: figure.to_world(point + Vec3::Y * STEP),
        direction: figure.rotation * Vec3::NEG_Y,
    };
    let owner = scene.game.carriers(entity).last().unwrap_or(entity);
    let hit = scene.viewpoint.raycast(ray, 2.0 * STEP, &Filter::ignoring(owner));
    hit.filter(|hit| hit.distance > 0.0).map_or(0.0, |hit| STEP - hit.distance)
}

/// Moves the topmost bone above `foot` along the model's Y.
fn sink(model: &Model, pose: &mut ModelPose, foot: Option<usize>, by: f32) {
    let line = std::iter::successors(foot, |&node| model.nodes[node].parent);
    let Some(top) = line.clone().filter(|&node| model.nodes[node].bone).last().or(line.last())
    else {
        return;
    };
    let above = model.nodes[top]
        .parent
        .map_or(Mat3::IDENTITY, |it| Mat3::from_mat4(pose.matrix(model, it)));
    pose.locals[top].translation +=
        Some(above.inverse() * Vec3::Y * by).filter(|it| it.is_finite()).unwrap_or_default();
}
