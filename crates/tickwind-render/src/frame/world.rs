//! The world as one camera sees it.

use super::Painter;
use crate::clusters::Grid;
use crate::draw_list::{self, Draw, Frustum, Gauge, List};
use crate::passes::{Cull, LabelPass, Purpose};
use crate::targets::{Start, depth_pass};
use crate::uniforms::{LitTextures, Projections};
use crate::{Scene, lamp_shadows};
use tickwind_view::View;
use wgpu::CommandEncoder;

impl Painter {
    /// Draws it on the targets, and says whether anything in it glows.
    pub(super) fn draw_world(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &mut Scene,
        view: &View,
    ) -> bool {
        scene.camera = view.camera.pose.rotation;
        let projections = self.upload_light(view);
        let gauge = Gauge { camera: view.camera, height: self.targets.size[1] };
        let list = List::new(scene, Frustum::new(projections.origin, projections.camera), gauge);
        self.upload_effects(view, &list.frustum);
        self.stopwatch.lap(encoder, "upload");
        self.cull_crowds(encoder, scene);
        if projections.cascades.len() + projections.lamp_maps.len() > 0 {
            self.draw_shadows(encoder, scene, &projections, &list.gauge);
            self.stopwatch.lap(encoder, "shadows");
        }
        if self.uniforms.occlusion_radius(view) > 0.0 {
            self.draw_occlusion(encoder, &list.opaque);
            self.stopwatch.lap(encoder, "occlusion");
        }
        self.draw_colors(encoder, scene, view, &list);
        self.stopwatch.lap(encoder, "world");
        self.particles.glows() || list.opaque.iter().any(Draw::glows)
    }

    fn upload_light(&mut self, view: &View) -> Projections {
        let mut projections = self.uniforms.projections(view, self.targets.size);
        let grid = Grid::new(&view.camera, projections.camera);
        let (mut lamps, decals) = (grid.lamps(&view.lights), grid.decals(&view.decals));
        projections.lamp_maps = lamp_shadows::assign(&mut lamps, self.quality);
        self.decals.hold(&self.gpu, decals.iter().map(|(decal, _)| &decal.picture));
        let has_clusters = self
            .clusters
            .fill(&self.gpu, &grid, &lamps, &decals, |it| self.decals.cell_of(&it.picture));
        self.uniforms.write(
            &self.gpu,
            view,
            &projections,
            (self.targets.size, self.pixel_ratio),
            has_clusters,
        );
        projections
    }

    fn upload_effects(&mut self, view: &View, frustum: &Frustum) {
        if self.labels.is_none() && !view.labels.is_empty() {
            self.labels = Some(LabelPass::new(&self.gpu, &self.uniforms, &self.layouts));
        }
        if let Some(labels) = &mut self.labels {
            labels.upload(&self.gpu, &mut self.typesetter, view, self.targets.size[1]);
        }
        self.particles.upload(&self.gpu, &self.layouts, view);
        self.lines.upload(&self.gpu, view);
        self.drawings.upload(&self.gpu, &self.uniforms, &mut self.computer, view, frustum);
    }

    fn cull_crowds(&mut self, encoder: &mut CommandEncoder, scene: &Scene) {
        let crowds = scene.batches().filter_map(|(_, batch)| batch.crowd.as_ref());
        let crowds: Vec<_> = crowds.filter(|crowd| crowd.count() > 0).collect();
        if let Some([layout, _]) = self.layouts.crowd.as_ref().filter(|_| !crowds.is_empty()) {
            let make = || Cull::new(&self.gpu, &self.uniforms, layout);
            self.cull.get_or_insert_with(make).run(encoder, &crowds);
            self.stopwatch.lap(encoder, "cull");
        }
    }

    fn draw_shadows(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        from: &Projections,
        gauge: &Gauge,
    ) {
        let pass = &mut depth_pass(encoder, "shadows", &self.uniforms.shadow_maps);
        let side = self.quality.shadow_size as f32;
        for (index, cascade) in from.cascades.iter().enumerate() {
            let frustum = Frustum::of_cascade(from.origin, cascade, from.cascades[..index].last());
            let casters = draw_list::opaque(scene, &frustum, gauge);
            pass.set_viewport(index as f32 * side, 0.0, side, side, 0.0, 1.0);
            pass.set_bind_group(0, &self.uniforms.casters[index].group, &[]);
            self.meshes.draw(&self.gpu, pass, Purpose::Shadow(index), &casters, &mut self.stats);
        }
        for (map, viewpoint) in
            from.lamp_maps.iter().zip(&self.uniforms.casters[from.cascades.len()..])
        {
            let casters = draw_list::opaque(scene, &Frustum::of_lamp(from.origin, map), gauge);
            pass.set_viewport(
                map.corner[0] as f32,
                map.corner[1] as f32,
                map.side as f32,
                map.side as f32,
                0.0,
                1.0,
            );
            pass.set_bind_group(0, &viewpoint.group, &[]);
            self.meshes.draw(&self.gpu, pass, Purpose::LampShadow, &casters, &mut self.stats);
        }
    }

    fn draw_occlusion(&mut self, encoder: &mut CommandEncoder, opaque: &[Draw]) {
        let mut pass = depth_pass(encoder, "early depth", &self.targets.early_depth);
        pass.set_bind_group(0, &self.uniforms.camera.group, &[]);
        self.meshes.draw(&self.gpu, &mut pass, Purpose::Depth, opaque, &mut self.stats);
        drop(pass);
        self.stopwatch.lap(encoder, "depth");
        self.stats.draw_calls += self.occlusion.draw(encoder, &self.targets);
    }

    fn bind_light(&mut self, view: &View, has_lenses: bool) -> wgpu::BindGroup {
        let (gpu, blank) = (&self.gpu, &self.layouts.white.0);
        let textures = LitTextures {
            scene_copy: if has_lenses { self.targets.make_copy(gpu) } else { blank }.clone(),
            occlusion: self.targets.occlusion.clone(),
            clusters: self.clusters.table.clone(),
            environment: self
                .environment
                .upload(gpu, view.environment.as_ref())
                .unwrap_or_else(|| blank.clone()),
            decals: self.decals.texture.as_ref().unwrap_or(blank).clone(),
        };
        self.uniforms.lit_group(gpu, textures)
    }

    fn draw_colors(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        view: &View,
        list: &List,
    ) {
        let (has_lenses, backdrop) = (!list.lenses.is_empty(), view.lighting.backdrop);
        let (lit, copies) = (self.bind_light(view, has_lenses), self.drawings.copies());
        let Self { gpu, uniforms, layouts, targets, meshes, stats, .. } = self;
        let mut pass = targets.begin(
            encoder,
            backdrop.map_or(Start::UnderSky, Start::Backdrop),
            has_lenses || copies > 0,
        );
        pass.set_bind_group(0, &lit, &[]);
        meshes.draw(gpu, &mut pass, Purpose::Color, &list.opaque, stats);
        stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, None);
        if backdrop.is_none() {
            stats.draw_calls += self.sky.draw(&mut pass);
        }
        stats.draw_calls +=
            self.sprites.draw((gpu, uniforms, layouts), &mut pass, scene, &list.frustum);
        if has_lenses {
            drop(pass);
            targets.keep_copy(gpu, encoder, true);
            pass = targets.begin(encoder, Start::Resume, copies > 0);
            pass.set_bind_group(0, &lit, &[]);
            meshes.draw(gpu, &mut pass, Purpose::Color, &list.lenses, stats);
        }
        meshes.draw(gpu, &mut pass, Purpose::Color, &list.see_through, stats);
        stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, Some(0));
        for copy in 1..=copies {
            drop(pass);
            targets.keep_copy(gpu, encoder, false);
            pass = targets.begin(encoder, Start::Resume, copy < copies);
            pass.set_bind_group(0, &lit, &[]);
            stats.draw_calls += self.drawings.draw((gpu, layouts, targets), &mut pass, Some(copy));
        }
        stats.scene_copies += copies + u32::from(has_lenses);
        stats.draw_calls += self.particles.draw((gpu, uniforms, layouts), &mut pass);
        stats.draw_calls += self.labels.as_ref().map_or(0, |labels| labels.draw(&mut pass));
        stats.draw_calls += self.lines.draw(&mut pass);
    }
}
