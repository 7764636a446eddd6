//! From the pedals and the wheel to what each tyre is asked for.

use super::{Dashboard, Engine, Helm, Vehicle};
use std::f32::consts::TAU;
use tickwind_ecs::Component;
use tickwind_math::portable::{atan, max, min};

/// Slower than this many m/s, the pedal that braked begins to drive the other way, and with none it parks.
const CRAWL: f32 = 0.5;
/// The shares of the top revolutions at which it changes up, and below which a lower gear would be.
const SHIFT_AT: [f32; 2] = [0.92, 0.75];
/// Seconds of a change, and the share of the torque that gets through meanwhile.
const SHIFT: (f32, f32) = (0.2, 0.4);
const IDLE_RPM: f32 = 900.0;
/// How quickly the wheels follow the helm, in 1/s.
const STEERING_RATE: f32 = 9.0;
/// The share of the brakes that a vehicle with no pedal down is slowed by.
const COASTING: f32 = 0.05;

#[derive(Component, Clone, Copy, Default, PartialEq)]
pub(super) struct Drivetrain {
    /// To the left, in radians.
    pub steer: f32,
    /// Counted from 0.
    gear: u8,
    is_reversing: bool,
    /// Seconds left of a change of gear.
    shifting: f32,
    /// The sum of its springs' lengths when it was last awake.
    pub ride: f32,
}

pub(super) struct Demand {
    /// Forwards, over all the driven wheels, in newtons.
    pub drive: f32,
    /// From 0 to 1.
    pub brake: f32,
    rpm: f32,
}

impl Drivetrain {
    /// `speed` is forwards, and `grip` is the most that the tyres can turn it by, in m/s².
    pub fn update(
        &mut self,
        vehicle: &Vehicle,
        helm: Helm,
        speed: f32,
        grip: f32,
        dt: f32,
    ) -> Demand {
        self.turn_wheels(vehicle, helm, speed, grip, dt);
        let pedal = helm.throttle;
        let is_against = pedal * speed < 0.0 && speed.abs() > CRAWL;
        let throttle = if is_against { 0.0 } else { pedal };
        if throttle != 0.0 {
            self.is_reversing = throttle < 0.0;
        }
        let idle = if speed.abs() < CRAWL { 1.0 } else { COASTING };
        let brake =
            max(helm.brake, if is_against { pedal.abs() } else { f32::from(pedal == 0.0) * idle });

        let radius = vehicle.wheels.iter().find(|it| it.is_driven).map_or(1.0, |it| it.radius);
        let (engine, wheel_rpm) = (&vehicle.engine, speed.abs() / radius * 60.0 / TAU);
        self.change_gear(engine, wheel_rpm, dt);
        let ratio = engine.gears.get(usize::from(self.gear)).copied().unwrap_or(0.0);
        let rpm = max(wheel_rpm * ratio, IDLE_RPM);
        let clutch = if self.shifting > 0.0 { SHIFT.1 } else { 1.0 };
        Demand { drive: throttle * clutch * torque_at(engine, rpm) * ratio / radius, brake, rpm }
    }

    /// Beyond the angle of the tightest turn that the tyres can hold, they would only plough.
    fn turn_wheels(&mut self, vehicle: &Vehicle, helm: Helm, speed: f32, grip: f32, dt: f32) {
        let along = || vehicle.wheels.iter().map(|it| it.mount.z);
        let base = along().fold(f32::MIN, max) - along().fold(f32::MAX, min);
        let useful = atan(base * grip / max(speed * speed, 1.0)) + 0.2 * vehicle.slip_angle;
        let wanted = -helm.steer * min(vehicle.steering, useful);
        let gap = wanted - self.steer;
        self.steer =
            if gap.abs() < 1e-4 { wanted } else { self.steer + gap * min(STEERING_RATE * dt, 1.0) };
    }

    fn change_gear(&mut self, engine: &Engine, wheel_rpm: f32, dt: f32) {
        let share = |gear: u8| {
            engine.gears.get(usize::from(gear)).map(|ratio| wheel_rpm * ratio / engine.max_rpm)
        };
        let (up, down) = (self.gear.saturating_add(1), self.gear.checked_sub(1));
        self.shifting = max(self.shifting - dt, 0.0);
        match down {
            _ if self.is_reversing || share(self.gear).is_none() => self.gear = 0,
            _ if share(self.gear) > Some(SHIFT_AT[0]) && share(up).is_some() => {
                (self.gear, self.shifting) = (up, SHIFT.0)
            }
            Some(down) if share(down) < Some(SHIFT_AT[1]) => self.gear = down,
            _ => {}
        }
    }

    pub fn dashboard(&self, demand: &Demand, skids: u16) -> Dashboard {
        let gear = if self.is_reversing { -1 } else { (self.gear as i8).saturating_add(1) };
        Dashboard {
            gear,
            revs: (demand.rpm / 100.0) as u8,
            steer: (self.steer * 100.0).round() as i8,
            skids,
        }
    }
}

/// It is best at two thirds of the top revolutions, and fades out over their last fiftieth.
fn torque_at(engine: &Engine, rpm: f32) -> f32 {
    let share = rpm / engine.max_rpm;
    let off_peak = share - 2.0 / 3.0;
    engine.torque * (1.0 - 0.8 * off_peak * off_peak) * ((1.0 - share) * 50.0).clamp(0.0, 1.0)
}
