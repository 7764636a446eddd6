//! The most that each figure should be.

use super::Figures;

const TARGETS: &[(&str, f64)] = &[
    ("physics.game_mean_ratio", 0.55),
    ("physics.mean_ratio_1", 0.45),
    ("physics.mean_ratio_2", 0.6),
    ("physics.four_lane_ratio", 0.75),
    ("physics.worst_ratio", 0.9),
    ("physics.worst_quality_ratio", 1.25),
    ("physics.ray_ratio", 0.6),
    ("physics.wasm_ratio", 2.0),
    ("physics.awake_time_growth", 1.0),
    ("physics.awake_memory_growth", 1.0),
    ("physics.sleeping_time_growth", 1.0),
    ("physics.sleeping_memory_growth", 1.0),
    ("physics.sleeping_bytes_each", 1000.0),
    ("rewind.sleepy_ratio", 0.2),
    ("rewind.sleepy_over_small", 1.2),
    ("rewind.busy_over_steps", 1.2),
    ("rewind.sleepy_kb_per_tick", 250.0),
    ("rewind.blend_sleepy_over_small", 1.2),
    ("rewind.replay_mb_per_minute", 2.0),
    ("ecs.full_ratio", 1.03),
    ("ecs.lean_ratio", 0.8),
    ("ecs.churn_ratio", 1.0),
    ("net.all_time_ratio", 0.15),
    ("net.all_kb_per_s", 160.0),
    ("net.near_time_ratio", 0.25),
    ("net.near_kb_per_s", 24.0),
    ("net.idle_time_ratio", 0.03),
    ("net.churn_kb_per_s", 100.0),
    ("net.join_s", 2.0),
    ("net.load_p99_ms", 12.0),
    ("net.load_rss_mb", 200.0),
    ("net.thousand_cpu_ms", 40.0),
    ("net.rooms_cores", 0.5),
    ("net.empty_rooms_cores", 0.02),
    ("predict.solo_corrections", 0.0),
    ("predict.solo_kb_per_s", 4.0),
    ("predict.duel_jump_cm", 5.0),
    ("predict.duel_settle_s", 0.5),
    ("predict.van_error_cm", 2.0),
    ("predict.friend_kb_per_s", 8.0),
    ("predict.friend_cost_ratio", 2.0),
    ("predict.heap_jump_cm", 10.0),
    ("predict.heap_own_error_cm", 30.0),
    ("predict.heap_kb_per_s", 64.0),
    ("paths.worst_median_ms", 1.0),
    ("wind.step_ms", 10.0),
    ("wind.following_step_ms", 10.0),
    ("wind.divergence_left", 0.001),
    ("loop.first_build_ratio", 0.5),
    ("loop.edit_s", 5.0),
    ("store.tick_ratio", 1.1),
    ("store.join_ms", 50.0),
    ("features.vehicle_ratio", 0.7),
    ("features.ragdoll_ratio", 0.7),
    ("features.soft_ratio", 0.8),
    ("script.physics_ratio", 0.6),
    ("script.physics_kb", 500.0),
    ("script.ecs_ratio", 1.0),
    ("script.tick_ratio", 1.5),
    ("script.first_play_s", 30.0),
    ("script.edit_s", 1.0),
    ("render.between_ticks_ratio", 0.1),
    ("render.on_tick_ratio", 0.2),
    ("render.cube_draw_calls", 8.0),
    ("render.arena_download_kb", 2000.0),
];

/// The name, value and target of each figure that has one.
pub fn of(figures: &Figures) -> impl Iterator<Item = (&'static str, f64, f64)> {
    TARGETS.iter().filter_map(|&(name, most)| Some((name, *figures.get(name)?, most)))
}

pub fn print(figures: &Figures) {
    println!("\n{:<34}{:>10}{:>10}", "figure", "measured", "target");
    for (name, value, most) in of(figures) {
        println!(
            "{name:<34}{value:>10.3}{most:>10}{}",
            if value <= most { "" } else { "  missed" }
        );
    }
}
