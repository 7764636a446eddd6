use tickwind_math::{DVec3, Pose, Quat, Vec2, Vec3, dvec3, vec2};

/// A character is posed at every tick while it is at least this share of the picture's height.
const FULL_RATE_SHARE: f32 = 1.0 / 16.0;
/// However small it is, it is posed once in this many ticks.
const LONGEST_STRIDE: u32 = 8;

/// How many metres a 2D camera stands off from its plane, which leaves room for what is before it.
const STAND_OFF: f64 = 100.0;

/// How a [`Camera`] flattens the world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lens {
    /// Far things look smaller.
    Perspective {
        /// The angle from the bottom of the picture to the top, in radians. Typically 1.
        fov: f32,
    },
    /// Distance changes nothing.
    Orthographic {
        /// Metres from the bottom of the picture to the top.
        height: f32,
    },
}

/// Where a frame is seen from.
///
/// Points on the screen are in logical pixels from the top left, with +Y down.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The camera looks down this pose's −Z, with +Y up.
    pub pose: Pose,
    /// Perspective, with a field of view of 60°, unless set.
    pub lens: Lens,
    /// Nothing closer than this many metres is drawn. Typically 0.1.
    pub near: f32,
}

impl Camera {
    /// The yaw and the pitch, in radians, that look from `eye` to `target`.
    pub fn angles_towards(eye: DVec3, target: DVec3) -> Vec2 {
        let back = (eye - target).normalize_or(DVec3::Z).as_vec3();
        vec2(back.x.atan2(back.z), -back.y.atan2(back.x.hypot(back.z)))
    }

    /// The rotation that looks `yaw` radians to the left of −Z, and `pitch` above level.
    pub fn rotation_of(yaw: f32, pitch: f32) -> Quat {
        Quat::from_rotation_y(yaw) * Quat::from_rotation_x(pitch)
    }

    /// A perspective camera at a pose.
    pub const fn new(pose: Pose) -> Self {
        Self { pose, lens: Lens::Perspective { fov: std::f32::consts::FRAC_PI_3 }, near: 0.1 }
    }

    /// An upright camera at `eye`, with `target` in the middle of its picture.
    pub fn looking_at(eye: DVec3, target: DVec3) -> Self {
        let [yaw, pitch] = Self::angles_towards(eye, target).into();
        Self::new(Pose::new(eye, Self::rotation_of(yaw, pitch)))
    }

    /// A 2D camera on the XY plane, whose picture is `height` metres tall.
    pub fn side_on(centre: DVec3, height: f32) -> Self {
        Self::new((centre + DVec3::Z * STAND_OFF).into()).orthographic(height)
    }

    /// A 2D camera on the ground, with −Z at the top of a picture that is `height` metres tall.
    pub fn top_down(centre: DVec3, height: f32) -> Self {
        let down = Self::rotation_of(0.0, -std::f32::consts::FRAC_PI_2);
        Self::new(Pose::new(centre + DVec3::Y * STAND_OFF, down)).orthographic(height)
    }

    /// The same camera with a perspective lens of this vertical field of view, in radians.
    #[must_use]
    pub const fn with_fov(self, fov: f32) -> Self {
        Self { lens: Lens::Perspective { fov }, ..self }
    }

    /// The same camera with an orthographic lens whose picture is `height` metres tall.
    #[must_use]
    pub const fn orthographic(self, height: f32) -> Self {
        Self { lens: Lens::Orthographic { height }, ..self }
    }

    /// The direction in which the camera looks.
    pub fn forward(&self) -> Vec3 {
        self.pose.rotation * Vec3::NEG_Z
    }

    /// Half the height, in metres, of what the picture shows at `depth` metres ahead.
    pub fn half_height_at(&self, depth: f32) -> f32 {
        match self.lens {
            Lens::Perspective { fov } => depth * (fov / 2.0).tan(),
            Lens::Orthographic { height } => height / 2.0,
        }
    }

    /// Every how many ticks a character of this radius needs a new pose: 1 while it is at least a
    /// sixteenth of the picture's height, and twice as many each time that halves, up to 8.
    pub fn animation_stride(&self, position: DVec3, radius: f32) -> u32 {
        let share = radius / self.half_height_at(self.pose.position.distance(position) as f32);
        ((FULL_RATE_SHARE / share).ceil() as u32).clamp(1, LONGEST_STRIDE).next_power_of_two()
    }

    /// The origin and unit direction of the ray through `point`, on a screen of size `viewport`.
    pub fn screen_to_ray(&self, point: Vec2, viewport: Vec2) -> (DVec3, Vec3) {
        let across = (point * 2.0 - viewport) * vec2(1.0, -1.0) / viewport.y.max(1.0);
        let at = |depth: f32| (across * self.half_height_at(depth)).extend(-depth);
        (self.pose.to_world(at(0.0)), self.pose.rotation * (at(1.0) - at(0.0)).normalize())
    }

    /// What is under `point` of the screen on the plane through the origin with this `normal`:
    /// [`Vec3::Z`] for a game seen from the side, and [`Vec3::Y`] for the ground.
    pub fn screen_to_plane(&self, point: Vec2, viewport: Vec2, normal: Vec3) -> Option<DVec3> {
        let (origin, direction) = self.screen_to_ray(point, viewport);
        let distance = -origin.dot(normal.as_dvec3()) / f64::from(direction.dot(normal));
        (distance >= 0.0 && distance.is_finite()).then(|| origin + direction.as_dvec3() * distance)
    }

    /// Where `point` appears on a screen of size `viewport`, which may be beyond its edges, or
    /// `None` if the point is behind the near plane.
    pub fn world_to_screen(&self, point: DVec3, viewport: Vec2) -> Option<Vec2> {
        let local = self.pose.to_local(point);
        let across = vec2(local.x, -local.y) / self.half_height_at(-local.z);
        (-local.z >= self.near).then(|| (across * viewport.y + viewport) / 2.0)
    }
}

impl Default for Camera {
    /// Looks at the origin from a little above.
    fn default() -> Self {
        Self::looking_at(dvec3(0.0, 5.0, 12.0), DVec3::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VIEWPORT: Vec2 = vec2(640.0, 360.0);

    #[test]
    fn the_target_is_in_the_middle_from_any_side() {
        for eye in [dvec3(3.0, 4.0, -5.0), dvec3(0.0, 9.0, 0.0), dvec3(-2.0, -1.0, 0.0)] {
            let seen = Camera::looking_at(eye, DVec3::ZERO).world_to_screen(DVec3::ZERO, VIEWPORT);
            assert!(seen.unwrap().distance(VIEWPORT / 2.0) < 0.01, "from {eye}");
        }
    }

    #[test]
    fn a_character_is_posed_less_often_as_it_shrinks() {
        let camera = Camera::new(Pose::IDENTITY).with_fov(std::f32::consts::FRAC_PI_2);
        let stride = |metres: f64| camera.animation_stride(DVec3::NEG_Z * metres, 1.0);
        assert_eq!([0.0, 15.0, 17.0, 40.0, 1e9].map(stride), [1, 1, 2, 4, 8]);
    }

    #[test]
    fn a_2d_camera_finds_the_point_under_the_cursor() {
        let under =
            |camera: Camera, normal| camera.screen_to_plane(vec2(680.0, 0.0), VIEWPORT, normal);
        let side = under(Camera::side_on(DVec3::X, 10.0), Vec3::Z).unwrap();
        let ground = under(Camera::top_down(DVec3::X, 10.0), Vec3::Y).unwrap();
        assert!(side.distance(dvec3(11.0, 5.0, 0.0)) < 1e-3, "{side}");
        assert!(ground.distance(dvec3(11.0, 0.0, -5.0)) < 1e-3, "{ground}");
    }

    #[test]
    fn a_ray_passes_through_its_pixel_far_from_the_origin() {
        let camera = Camera::looking_at(dvec3(1e7, 3.0, 8.0), dvec3(1e7 + 2.0, 0.0, 0.0));
        for camera in [camera, camera.orthographic(10.0)] {
            let pixel = vec2(100.0, 40.0);
            let (origin, direction) = camera.screen_to_ray(pixel, VIEWPORT);
            let along = |metres: f32| origin + (direction * metres).as_dvec3();
            assert!(camera.world_to_screen(along(20.0), VIEWPORT).unwrap().distance(pixel) < 0.01);
            assert_eq!(camera.world_to_screen(along(-1.0), VIEWPORT), None);
        }
    }
}
