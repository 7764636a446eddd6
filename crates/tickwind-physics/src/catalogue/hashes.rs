//! The hash that each scene must reach. Any change to the simulation's arithmetic moves these; the
//! test `scenes_reach_their_pinned_hashes` then prints the new table.

const PINNED: &[(&str, u64)] = &[
    ("tower", 0xe4a0_3094_e6ca_bc9d),
    ("shapes", 0x824c_8629_a7d0_7eb5),
    ("hills", 0xc480_cdf9_e302_f150),
    ("bullets", 0xab70_2681_5bbb_e2c6),
    ("heavy", 0x32bc_d61e_b429_13ac),
    ("yard", 0x8f92_15fa_e655_4e06),
    ("walkers", 0x7cd7_4224_7c8e_c2d6),
    ("ragdolls", 0x1334_cfc3_df97_09fd),
    ("bridge", 0x17cb_e945_1b0f_f49f),
    ("car", 0xa1a0_693b_dd03_1f4b),
    ("linkages", 0xc7ff_8077_e41b_15d9),
    ("wrecker", 0x01b4_24f5_48a9_bc93),
    ("pyramid", 0xa84e_33b0_c577_88e9),
    ("pyramids", 0x6754_9d4e_e444_f053),
    ("pile", 0xf780_19ff_51d2_f478),
    ("joints", 0xc2b7_2d53_2fe8_b0b6),
    ("terrain", 0xb69a_db66_ee75_64d2),
    ("rays", 0x4436_d2e2_b42d_b895),
    ("sleepy", 0xc5c9_708d_14bb_2af3),
    ("small", 0x3084_9d31_271c_7284),
    ("busy", 0x575a_5ee9_abbc_2573),
    ("ragdolls150", 0xe0d2_b6d3_d4a7_793a),
    ("cars", 0xa8ed_c913_92a9_715d),
    ("debris", 0xa95b_104f_0701_bccc),
    ("crowd", 0xbe41_c595_e971_2d6b),
];

pub(super) const fn pinned(name: &str) -> u64 {
    let mut index = 0;
    while !PINNED[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        index += 1;
    }
    PINNED[index].1
}
