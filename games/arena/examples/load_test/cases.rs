//! The games that are put under load.

use arena::Controls;
use tickwind::prelude::*;
use tickwind::sim::Packed;

/// The field is a walled square beside the stadium. In metres.
const CENTRE: DVec3 = dvec3(400.0, 0.0, 0.0);
pub const INTEREST: f64 = 40.0;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    /// The arena's rules at 30 Hz, on a field with 1,000 awake and 20,000 sleeping bodies, for 200 bots.
    Load,
    /// The same for 1,000, on a wider field.
    Thousand,
    /// The README's game in 100 rooms, with four bots in each.
    Rooms,
    /// The same in 1,000 rooms, which their bots have left.
    EmptyRooms,
}

impl Case {
    pub const ALL: [Self; 4] = [Self::Load, Self::Thousand, Self::Rooms, Self::EmptyRooms];

    pub fn name(self) -> &'static str {
        ["load", "thousand", "rooms", "empty_rooms"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|case| case.name() == name)
    }

    pub fn bots(self) -> usize {
        [200, 1000, 400, 1000][self as usize]
    }

    /// How many there are beside `main`.
    pub fn rooms(self) -> usize {
        [0, 0, 100, 1000][self as usize]
    }

    pub fn game(self) -> Game {
        match self {
            Self::Load => field(100.0),
            Self::Thousand => field(225.0),
            Self::Rooms | Self::EmptyRooms => first_game(),
        }
    }

    /// A bot goes in curves. In the arena it also jumps and fires now and then.
    pub fn input(self, yaw: f32, rng: &mut Rng) -> Packed {
        if self.rooms() > 0 {
            return Packed::of(&Walk { walk: portable::sin_cos(yaw).into() });
        }
        let (jump, fire) = (rng.chance(0.02), rng.chance(0.03));
        Packed::of(&Controls { walk: Vec2::Y, yaw, jump, fire, ..Controls::default() })
    }
}

#[derive(Component, Clone, Default)]
struct Walk {
    #[data(range = -1.0..=1.0, precision = 0.01)]
    walk: Vec2,
}

/// The rules of `examples/first_game.rs`. Its bots turn back at the floor's edge, as people do.
fn first_game() -> Game {
    let floor = Body::fixed(Collider::Box(vec3(20.0, 0.5, 20.0)));
    let ball = Body::dynamic(Collider::Sphere(1.0)).density(10.0);
    Game::new("first game")
        .on_start(move |game| {
            _ = game.spawn((floor, Pose::at(0.0, -0.5, 0.0), Look::new(0xa9b4bf)))
        })
        .on_start(move |game| _ = game.spawn((ball, Pose::at(0.0, 3.0, -4.0), Look::new(0xf0403c))))
        .on_join(|game, player| game.insert(player, (Character::default(), Look::new(0x3c8cf0))))
        .input(|_| Walk::default())
        .predict(|game| {
            for (input, pose, mut walker) in game.query::<(&Walk, &Pose, &mut Walker)>().iter() {
                let home = -vec2(pose.position.x as f32, pose.position.z as f32);
                walker.walk = if home.length() > 17.0 { home } else { input.walk }
                    .clamp_length_max(1.0)
                    * 6.0;
            }
        })
}

#[derive(Component, Clone)]
struct Roller;

fn field(half: f32) -> Game {
    let scatter = move |game: &mut Authority, player| {
        let spot = anywhere(&mut game.rng(player, "scatter"), half, 3.0);
        game.teleport(player, spot);
    };
    let game = arena::game().tick_rate(30).interest(Interest::within(INTEREST));
    game.on_start(move |game| lay_out_field(game, half)).on_join(scatter).on_server(kick_rollers)
}

fn anywhere(rng: &mut Rng, half: f32, height: f32) -> Pose {
    let [x, z] = [(); 2].map(|()| rng.range(2.0 - half..half - 2.0));
    Pose::from(CENTRE + vec3(x, height, z).as_dvec3())
}

/// 500 balls are kept rolling, and 500 crates stand in fives and never sleep. The sleepers are
/// stacked in twos on a deck overhead: in view, and out of reach.
fn lay_out_field(game: &mut Authority, half: f32) {
    let mut rng = game.world_rng("field");
    let mut place = |at: Pose, offset: Vec3, body: Body| {
        game.spawn((Pose::from(at.position + offset.as_dvec3()), body, Look::new(0x808080)))
    };
    let (centre, slab) = (Pose::from(CENTRE), |half| Body::fixed(Collider::Box(half)));
    for height in [-1.0, 9.0] {
        place(centre, Vec3::Y * height, slab(vec3(half, 1.0, half)));
    }
    for side in [-half, half] {
        place(centre, vec3(side, 4.0, 0.0), slab(vec3(1.0, 5.0, half)));
        place(centre, vec3(0.0, 4.0, side), slab(vec3(half, 5.0, 1.0)));
    }
    let cube = Body::dynamic(Collider::Box(Vec3::splat(0.4))).density(20.0);
    for k in 0..20_000_u16 {
        let [x, z] = [k / 200, k / 2 % 100].map(|step| (f32::from(step) - 49.5) * half / 51.0);
        place(centre, vec3(x, 10.4 + 0.8 * f32::from(k % 2), z), cube);
    }
    let restless = |body: Body| body.with(|body| body.can_sleep = false);
    for _ in 0..100 {
        let foot = anywhere(&mut rng, half, 0.4);
        (0..5_u8)
            .for_each(|level| _ = place(foot, Vec3::Y * 0.8 * f32::from(level), restless(cube)));
    }
    for _ in 0..500 {
        let ball = restless(Body::dynamic(Collider::Sphere(0.4)).density(20.0));
        game.spawn((anywhere(&mut rng, half, 5.0), ball, Look::new(0xf0403c), Roller));
    }
}

fn kick_rollers(game: &mut Authority) {
    let mut rng = game.world_rng("kick");
    for mut velocity in game.query::<&mut Velocity>().with::<Roller>().iter() {
        if rng.chance(0.02) {
            velocity.linear = vec3(rng.range(-5.0..5.0), 0.0, rng.range(-5.0..5.0));
        }
    }
}
