//! A frame's other cameras. Each draws the world on targets of its own, with no ambient occlusion, halos or outlines.

use super::Painter;
use crate::Scene;
use crate::gpu::{OVERWRITE, color_pass};
use crate::targets::{COLOR, Targets};
use crate::textures::{Usage, level_of};
use std::mem::swap;
use tickwind_math::Vec2;
use tickwind_view::{Film, View};

impl Painter {
    pub(super) fn draw_other_cameras(&mut self, scene: &mut Scene, view: &View) {
        let mut spare = std::mem::take(&mut self.films);
        for (camera, film) in &view.cameras {
            let (size, corner, picture) = match film {
                Film::Screen(rect) => {
                    let screen = Vec2::from(self.targets.size.map(|side| side as f32));
                    let [low, high] = [rect.min, rect.max]
                        .map(|it| (it * self.pixel_ratio).round().clamp(Vec2::ZERO, screen));
                    ((high - low).as_uvec2().into(), Some(low.as_uvec2().into()), None)
                }
                Film::Picture(picture) if picture.image().rgba.is_empty() => {
                    let texture =
                        self.gpu.texture_of(picture.shared(), Usage::Color).texture().clone();
                    ([texture.width(), texture.height()], None, Some(texture))
                }
                _ => {
                    self.gpu.warn(
                        "a camera can draw only on a picture that `Picture::film` has made".into(),
                    );
                    continue;
                }
            };
            if size.contains(&0) {
                continue;
            }
            let kept =
                spare.iter().position(|film| film.0.size == size).map(|at| spare.swap_remove(at).0);
            let mut targets =
                kept.unwrap_or_else(|| Targets::new(&self.gpu, size, self.quality.samples()));
            let mut own = view.clone();
            (own.camera, own.lighting.occlusion_radius) = (*camera, 0.0);

            // Each is submitted by itself, since all write the same uniforms.
            let mut encoder = self.gpu.device.create_command_encoder(&Default::default());
            swap(&mut self.targets, &mut targets);
            self.draw_world(&mut encoder, scene, &own);
            swap(&mut self.targets, &mut targets);
            if let Some(texture) = picture {
                self.gpu.copy(
                    &mut color_pass(&mut encoder, "film", &level_of(&texture, 0), OVERWRITE),
                    &targets.color,
                    (COLOR, "opaque"),
                );
                self.gpu.make_mips(&mut encoder, &texture);
            }
            self.gpu.queue.submit([encoder.finish()]);
            self.films.push((targets, corner));
        }
    }

    /// Puts on the output those that have a part of the screen.
    pub(super) fn show_other_cameras(&self, pass: &mut wgpu::RenderPass) -> u32 {
        let mut calls = 0;
        for (targets, corner) in self.films.iter().filter_map(|film| Some((&film.0, film.1?))) {
            let [[x, y], [width, height], [whole_width, whole_height]] =
                [corner, targets.size, self.targets.size].map(|it| it.map(|it| it as f32));
            pass.set_viewport(x, y, width, height, 0.0, 1.0);
            self.gpu.copy(pass, &targets.color, (self.output_format, "encoded"));
            pass.set_viewport(0.0, 0.0, whole_width, whole_height, 0.0, 1.0);
            calls += 1;
        }
        calls
    }
}
