//! The hash that each scene must reach. Any change to the simulation's arithmetic moves these; the
//! test `scenes_reach_their_pinned_hashes` then prints the new table.

const PINNED: &[(&str, u64)] = &[
    ("tower", 0xe442_3b76_ff47_0afd),
    ("shapes", 0x03b1_8135_075c_82bb),
    ("hills", 0xc944_543b_9828_658a),
    ("bullets", 0x23e9_14b2_fcf6_cc69),
    ("heavy", 0x90cc_808a_2058_5c86),
    ("yard", 0x3483_7e9d_8ea7_62de),
    ("walkers", 0xffa4_69bc_7516_0638),
    ("ragdolls", 0x8b68_d533_8ad3_0b1f),
    ("bridge", 0xcaf0_16fe_d82c_21d5),
    ("car", 0x7cc0_8f6f_44d1_0a9b),
    ("linkages", 0x3ef1_9772_a1da_345f),
    ("wrecker", 0x8dde_cc11_805f_62eb),
    ("pyramid", 0xe135_cfa1_1ae7_0cc4),
    ("pyramids", 0xca02_586a_8664_45fe),
    ("pile", 0xd9d7_2c23_0d66_f265),
    ("joints", 0xad01_889d_5c73_f91b),
    ("terrain", 0x56e0_75cc_e9bb_d0e4),
    ("rays", 0x6060_09d2_b74e_52ea),
    ("sleepy", 0x89be_567e_7e51_2517),
    ("small", 0x1d27_a37b_3ad3_e077),
    ("busy", 0x09f7_e3b1_50f3_59f4),
    ("ragdolls150", 0x7f27_c943_f167_2c66),
    ("cars", 0x2c74_29f8_7daf_4667),
    ("debris", 0x37a0_0c5b_83f5_f8a5),
    ("crowd", 0x9188_d337_e1b7_d79f),
];

pub(super) const fn pinned(name: &str) -> u64 {
    let mut index = 0;
    while !PINNED[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        index += 1;
    }
    PINNED[index].1
}
