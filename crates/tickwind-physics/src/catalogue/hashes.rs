//! The hash that each scene must reach. Any change to the simulation's arithmetic moves these; the
//! test `scenes_reach_their_pinned_hashes` then prints the new table.

const PINNED: &[(&str, u64)] = &[
    ("tower", 0x1e24_8be6_d1c0_ca53),
    ("shapes", 0x8dd7_4b3c_15fb_d1ce),
    ("hills", 0xe148_2e4f_a630_216e),
    ("bullets", 0x5915_383a_cf12_a953),
    ("heavy", 0xb66b_7811_8faa_2168),
    ("yard", 0x1a6b_5316_3ddf_2d9e),
    ("walkers", 0x68a8_8533_6ebe_95a7),
    ("ragdolls", 0xd1f6_28f2_c480_8ac5),
    ("bridge", 0x8b53_745a_4dc9_fbc4),
    ("car", 0xb928_6d01_fb31_9202),
    ("linkages", 0x6478_aca1_84dd_3bc3),
    ("pyramid", 0x9ded_af37_dda5_ac94),
    ("pyramids", 0xcf2e_110e_ede8_a3f2),
    ("pile", 0xb467_514c_a277_bed9),
    ("joints", 0xad01_889d_5c73_f91b),
    ("terrain", 0x608c_79b5_77fa_8f14),
    ("rays", 0x3069_9725_7397_d30f),
    ("sleepy", 0x74e5_e932_7829_821a),
    ("small", 0x3058_8dee_e431_1c17),
    ("busy", 0x6222_aec8_c9d2_6ec5),
];

pub(super) const fn pinned(name: &str) -> u64 {
    let mut index = 0;
    while !PINNED[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        index += 1;
    }
    PINNED[index].1
}
