//! The game's side of the inspector in a page. The inspector itself is scripts that the server's tools give out.

use super::{Screen, Source};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value as Json, json};
use tickwind_ecs::Entity;
use tickwind_ecs::wire::Data;
use tickwind_host::from_json;
use tickwind_math::{Pose, Vec2};
use tickwind_net::Cause;
use tickwind_view::{Camera, Lens, Stage, View};
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen(module = "/src/screen/inspector.js")]
extern "C" {
    fn wishes() -> Option<String>;
    fn report(json: &str);
}

fn read<T: Data>(json: &Json) -> Option<T> {
    Some(json).filter(|json| !json.is_null()).and_then(|json| from_json(json).to().ok())
}

fn pose_json(pose: Pose) -> Json {
    json!({"position": pose.position.to_array(), "rotation": pose.rotation.to_array()})
}

impl Screen {
    /// Does what the inspector wishes, or with none open goes back to the game, and tells it of this frame.
    pub(super) fn heed_inspector(&mut self, stage: &mut dyn Stage, view: &mut View) {
        let wished: Json =
            wishes().and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        let selected = read::<Entity>(&wished["selected"]);
        let camera = read(&wished["camera"]).map(|pose| {
            let mut camera = Camera::new(pose);
            (camera.lens, camera.near) = (view.camera.lens, view.camera.near);
            camera
        });
        (self.inspection().selected, self.inspection().camera) = (selected, camera);
        self.follow_stills(&wished, stage);
        if wished.is_null() {
            return;
        }
        let mut seen = View::default();
        (seen.camera, seen.viewport, seen.clocks) =
            (camera.unwrap_or(view.camera), view.viewport, view.clocks);
        let picked = read::<Vec2>(&wished["pick"]).map(|at| self.drawn_at(at, stage, &seen));
        let pose = self.with_frame(view, |frame| frame.pose(selected?)).flatten();
        let (stats, room) =
            (self.data.stats.clone(), self.client().and_then(|it| it.room()).map(String::from));
        let causes =
            Cause::ALL.iter().map(|&it| json!([format!("{it:?}"), stats.corrections_from(it)]));
        let (lens, size) = match seen.camera.lens {
            Lens::Perspective { fov } => ("fov", fov),
            Lens::Orthographic { height } => ("height", height),
        };
        let told = json!({
            "camera": pose_json(seen.camera.pose), lens: size, "viewport": view.viewport.to_array(),
            "selected": selected.map(|it| it.to_string()), "pose": pose.map(pose_json),
            "picked": picked.map(|it| [it.map(|(entity, _)| entity.to_string())]),
            "isStill": self.stilled().is_some(), "room": room, "isAlone": self.data.itinerary.destination.is_solo,
            "bytes": stats.bytes_by_part, "corrections": causes.collect::<Vec<_>>(),
            "lastCorrection": stats.last_correction.map(|it| it.to_string()),
        });
        report(&told.to_string());
    }

    /// A still is dropped when the match behind it gets other files, and the inspector then sends a whole one.
    fn follow_stills(&mut self, wished: &Json, stage: &mut dyn Stage) {
        let assets_of = |source: &mut Source| Some(source.scene()?.0.observer().assets().clone());
        let is_over = self.stilled().is_some_and(|it| {
            let own = it.still.scene().0.observer().assets().clone();
            wished["isStill"] != true
                || assets_of(&mut it.behind).is_some_and(|assets| !assets.is_same(&own))
        });
        if let Some(stilled) = self.stilled().filter(|_| is_over) {
            self.source = std::mem::replace(&mut stilled.behind, Source::Title);
            self.forget_world(stage);
            if let Some((simulation, blender)) = self.source.scene() {
                blender.touch(simulation.world().query::<Entity>().iter().map(Entity::index));
            }
        } else if let Some(Ok(patch)) =
            wished["patch"].as_str().map(|it| BASE64_STANDARD.decode(it))
        {
            let assets = assets_of(&mut self.source).unwrap_or_default();
            if let Err(cause) = self.show_still(&patch, assets, stage) {
                self.data.warn(format!("the inspector cannot draw that tick: {cause}"));
            }
        }
    }
}
