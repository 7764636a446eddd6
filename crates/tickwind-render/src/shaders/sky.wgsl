// The sky: a gradient, the sun's disc and one layer of cloud; or the environment map.

fn cloud_density(at: vec2f) -> f32 {
    // Each finer layer is turned, to hide the grid.
    let turn = mat2x2f(1.7, 1.2, -1.2, 1.7);
    let fine = turn * at;
    let finer = turn * fine;
    return 0.53 * noise(at) + 0.27 * noise(fine) + 0.13 * noise(finer) + 0.07 * noise(turn * finer);
}

@fragment
fn fragment(screen: Screen) -> @location(0) vec4f {
    let across = screen.uv * 2.0 - 1.0;
    let ray = normalize(light.forward + light.screen_right * across.x - light.screen_up * across.y);
    if light.environment.w > 0.0 {
        return vec4(tone_map(environment_at(ray, 0.0)), 0.0);
    }
    let off_sun = distance(ray, light.to_sun);
    var color = haze(ray);
    color += light.sun * (8.0 * (1.0 - smoothstep(0.02, 0.026, off_sun)) + 0.8 * exp2(-22.0 * off_sun));

    if ray.y > 0.0 && light.clouds > 0.0 {
        let density = cloud_density(ray.xz / (ray.y + 0.22) * 2.2 + 7.0);
        let thickness = density - mix(0.85, 0.1, light.clouds);
        let lit = light.sky_light * 0.6 + light.sun * mix(1.0, 0.45, smoothstep(0.08, 0.35, thickness));
        color = mix(color, lit, 0.9 * smoothstep(0.0, 0.2, thickness) * smoothstep(0.0, 0.2, ray.y));
    }
    // A little grain hides the steps of an 8-bit gradient.
    let grain = 1.0 + 0.012 * (random(screen.clip.xy) - 0.5);
    return vec4(tone_map(color) * grain, 0.0);
}
