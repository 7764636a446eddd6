//! The one call behind ray casts, shape casts, overlaps and closest points.

use crate::bodies::KINDS;
use crate::module::Module;
use crate::numbers::{Input, Output};
use crate::refusal::Result;
use tickwind_physics::math::Pose;
use tickwind_physics::{BodyRef, Filter};

/// Takes the world, whether all hits are wanted or only the nearest, the options in the order of
/// `QUERY_OPTIONS` in the package's `queries.ts`, and the probe. Answers with a list of hits.
pub fn find(module: &mut Module, input: &mut Input, out: &mut Output) -> Result {
    let (world, wants_all) = (&module.worlds.find(input)?.world, input.flag());
    let reach = input.optional(Input::float);
    let mut filter = Filter::default().layers(input.optional(Input::bits).unwrap_or(u32::MAX));
    if let Some(kinds) = input.optional(|input| input.list(|input| input.choice(&KINDS))) {
        let unwanted = KINDS.into_iter().filter(|kind| !kinds.contains(kind));
        filter = unwanted.fold(filter, Filter::without);
    }
    if input.optional(Input::flag) == Some(true) {
        filter = filter.with_sensors();
    }
    let excluded = input.optional(|input| input.list(Input::body)).unwrap_or_default();
    let is_included = |body: BodyRef| !excluded.contains(&body.id());
    if !excluded.is_empty() {
        filter = filter.such_that(&is_included);
    }

    let far = reach.unwrap_or(f32::INFINITY);
    let query = match input.index() {
        0 => world.ray(input.point(), input.vector(), far),
        1 => {
            let shape = module.shapes.find(input)?;
            world.cast(shape, input.pose_or(Pose::IDENTITY), input.vector(), far)
        }
        2 => {
            let shape = module.shapes.find(input)?;
            world.near(shape, input.pose_or(Pose::IDENTITY), reach.unwrap_or(0.0))
        }
        _ => world.closest_point(input.point(), far),
    };
    query.check()?;
    let (query, mut all) = (query.filter(&filter), Vec::new());
    let nearest = if wants_all {
        query.all(&mut all);
        None
    } else {
        query.nearest()
    };
    out.list(all.into_iter().chain(nearest), |out, hit| {
        out.body(hit.body);
        out.number(hit.part);
        out.point(hit.point);
        out.vector(hit.normal);
        out.number(hit.distance);
    });
    Ok(())
}
