//! A robot of human height that faces -Z, with four looping clips.

use std::f32::consts::TAU;

use glam::{Quat, Vec3};
use transom_codecs::dse::{Animation, Dse};
use transom_core::model::{Bone, LocalPose};

use crate::shapes::Builder;
use crate::shapes::Paint::{Iron, Ivory, Orange, Teal};

const HIPS: usize = 0;
const CHEST: usize = 1;
const HEAD: usize = 2;
/// The left side's bones start here and the right side's four later: arm, forearm, thigh, shin.
const LIMBS: usize = 3;
const SIDES: [(&str, f32); 2] = [("left", -1.0), ("right", 1.0)];

pub fn build() -> Dse {
    let mut rig = Rig::default();
    rig.bone("hips", None, [0.0, 0.95, 0.0]).block([0.0, 0.97, 0.0], [0.32, 0.16, 0.2], Iron);
    let chest = rig.bone("chest", Some(HIPS), [0.0, 1.05, 0.0]);
    chest.block([0.0, 1.1, 0.0], [0.22, 0.14, 0.16], Iron);
    chest.block([0.0, 1.32, 0.0], [0.44, 0.36, 0.26], Ivory);
    chest.block([0.0, 1.34, -0.13], [0.2, 0.12, 0.04], Orange);
    chest.block([0.0, 1.32, 0.16], [0.28, 0.26, 0.1], Orange);
    let head = rig.bone("head", Some(CHEST), [0.0, 1.52, 0.0]);
    head.block([0.0, 1.53, 0.0], [0.09, 0.08, 0.09], Iron);
    head.block([0.0, 1.68, 0.0], [0.27, 0.24, 0.25], Ivory);
    head.block([0.0, 1.69, -0.12], [0.21, 0.09, 0.04], Teal);
    for (side, x) in SIDES {
        let (arm, leg, first) = (x * 0.29, x * 0.11, rig.bones.len());
        let upper = rig.bone(&format!("{side}_arm"), Some(CHEST), [arm, 1.43, 0.0]);
        upper.block([arm, 1.43, 0.0], [0.15, 0.14, 0.16], Orange);
        upper.block([arm, 1.27, 0.0], [0.08, 0.26, 0.08], Iron);
        let lower = rig.bone(&format!("{side}_forearm"), Some(first), [arm, 1.15, 0.0]);
        lower.block([arm, 1.03, 0.0], [0.11, 0.25, 0.12], Ivory);
        lower.block([arm, 0.86, 0.0], [0.07, 0.11, 0.1], Iron);
        rig.bone(&format!("{side}_thigh"), Some(HIPS), [leg, 0.9, 0.0]).block(
            [leg, 0.71, 0.0],
            [0.15, 0.4, 0.17],
            Ivory,
        );
        let shin = rig.bone(&format!("{side}_shin"), Some(first + 2), [leg, 0.5, 0.0]);
        shin.block([leg, 0.5, -0.03], [0.12, 0.1, 0.14], Orange);
        shin.block([leg, 0.28, 0.0], [0.11, 0.42, 0.12], Iron);
        shin.block([leg, 0.045, -0.04], [0.14, 0.09, 0.27], Ivory);
    }
    let animations = vec![
        rig.clip("idle", 60, idle),
        rig.clip("walk", 30, walk),
        rig.clip("wave", 48, wave),
        rig.clip("jump", 30, jump),
    ];
    Dse { bones: rig.bones, animations, ..rig.builder.finish() }
}

#[derive(Default)]
struct Rig {
    builder: Builder,
    bones: Vec<Bone>,
    origins: Vec<Vec3>,
}

impl Rig {
    /// Gives the builder, set to follow the new bone.
    fn bone(&mut self, name: &str, parent: Option<usize>, origin: [f32; 3]) -> &mut Builder {
        let offset = Vec3::from(origin) - parent.map_or(Vec3::ZERO, |parent| self.origins[parent]);
        self.builder.bone = Some(self.bones.len() as u16);
        self.bones.push(Bone { name: name.into(), parent, rest: LocalPose::rigid(offset, Quat::IDENTITY) });
        self.origins.push(origin.into());
        &mut self.builder
    }

    /// `pose` is given an angle that goes round once in the clip.
    fn clip(&self, name: &str, frames: u32, pose: fn(&mut [LocalPose], f32)) -> Animation {
        let frame = |index| {
            let mut bones: Vec<_> = self.bones.iter().map(|bone| bone.rest).collect();
            pose(&mut bones, index as f32 / frames as f32 * TAU);
            bones
        };
        Animation {
            name: name.into(),
            looped: true,
            frames_per_second: 30,
            activity: String::new(),
            weight: 1,
            frames: (0..frames).map(frame).collect(),
        }
    }
}

fn idle(bones: &mut [LocalPose], phase: f32) {
    bones[CHEST].rotation = Quat::from_rotation_x(phase.sin() * 0.025);
    bones[HEAD].rotation = Quat::from_rotation_y(phase.cos() * 0.2);
    for (limb, (_, x)) in bones[LIMBS..].chunks_mut(4).zip(SIDES) {
        limb[0].rotation = Quat::from_rotation_z(x * (0.09 + phase.sin() * 0.02));
        limb[1].rotation = Quat::from_rotation_x(0.2);
    }
}

fn walk(bones: &mut [LocalPose], phase: f32) {
    bones[HIPS].translation.y -= 0.05 * phase.sin().powi(2);
    bones[CHEST].rotation = Quat::from_rotation_y(phase.sin() * -0.12);
    for (limb, (_, x)) in bones[LIMBS..].chunks_mut(4).zip(SIDES) {
        let (stride, lift) = (phase.sin() * x, (phase.cos() * x).max(0.0));
        for (bone, angle) in
            limb.iter_mut().zip([-0.5 * stride, 0.45 - 0.2 * stride, 0.45 * stride + 0.25 * lift, -0.9 * lift])
        {
            bone.rotation = Quat::from_rotation_x(angle);
        }
    }
}

fn wave(bones: &mut [LocalPose], phase: f32) {
    idle(bones, phase);
    bones[LIMBS + 4].rotation = Quat::from_rotation_z(2.1);
    bones[LIMBS + 5].rotation = Quat::from_rotation_z(0.7 + (phase * 2.0).sin() * 0.45);
}

fn jump(bones: &mut [LocalPose], phase: f32) {
    for (limb, (_, x)) in bones[LIMBS..].chunks_mut(4).zip(SIDES) {
        limb[0].rotation = Quat::from_rotation_z(x * (0.7 + phase.sin() * 0.08));
        for (bone, angle) in limb[1..].iter_mut().zip([0.7, 0.55 + 0.3 * x, -1.0]) {
            bone.rotation = Quat::from_rotation_x(angle);
        }
    }
}
