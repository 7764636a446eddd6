use crate::b3d::walker;
use tickwind_assets::Model;
use tickwind_math::Rng;

#[test]
fn a_packed_model_comes_back_with_every_bit_and_no_damage_to_it_panics() {
    let model = Model::from_bytes("walker.b3d", &walker(10.0)).unwrap();
    let (pack, mut rng) = (model.pack(), Rng::new(1));
    assert_eq!(Model::unpack(&pack).unwrap(), Model { warnings: Vec::new(), ..model });
    for _ in 0..3000 {
        let mut broken = pack.clone();
        broken[rng.below(pack.len() as u32) as usize] ^= 1 << rng.below(8);
        if let Ok(model) = Model::unpack(&broken) {
            let mut pose = model.rest_pose();
            model.clips.iter().for_each(|clip| clip.sample(0.5, &mut pose));
            model.flatten(&pose);
        }
    }
    assert!((0..pack.len()).all(|length| Model::unpack(&pack[..length]).is_err()));
}
