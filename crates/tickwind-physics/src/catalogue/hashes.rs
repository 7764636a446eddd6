//! The hash that each scene must reach. Any change to the simulation's arithmetic moves these; the
//! test `scenes_reach_their_pinned_hashes` then prints the new table.

const PINNED: &[(&str, u64)] = &[
    ("tower", 0xe442_3b76_ff47_0afd),
    ("shapes", 0x5a74_099a_977c_30a8),
    ("hills", 0x957c_222f_558e_90ce),
    ("bullets", 0x23e9_14b2_fcf6_cc69),
    ("heavy", 0x90cc_808a_2058_5c86),
    ("yard", 0x3483_7e9d_8ea7_62de),
    ("walkers", 0x630b_731a_a5ae_8b41),
    ("ragdolls", 0xf80b_b447_3948_d27b),
    ("bridge", 0xb35f_c105_0ae2_03d8),
    ("car", 0x1a6c_699b_2771_6451),
    ("linkages", 0xe0e3_ba88_b8e6_f145),
    ("wrecker", 0xa8d5_48c9_66de_310e),
    ("pyramid", 0xe135_cfa1_1ae7_0cc4),
    ("pyramids", 0xca02_586a_8664_45fe),
    ("pile", 0xf47b_e25f_7ecd_c303),
    ("joints", 0xad01_889d_5c73_f91b),
    ("terrain", 0xc42c_3918_c4bf_16fa),
    ("rays", 0xab56_43fe_76b8_556f),
    ("sleepy", 0x89be_567e_7e51_2517),
    ("small", 0xd543_76eb_ab9b_1364),
    ("busy", 0x71c3_3ac3_a1e9_0eb0),
    ("ragdolls150", 0x0),
    ("cars", 0x0),
    ("debris", 0x0),
    ("crowd", 0x0),
];

pub(super) const fn pinned(name: &str) -> u64 {
    let mut index = 0;
    while !PINNED[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        index += 1;
    }
    PINNED[index].1
}
