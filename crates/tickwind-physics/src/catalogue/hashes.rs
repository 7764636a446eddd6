//! The hash that each scene must reach. Any change to the simulation's arithmetic moves these; the
//! test `scenes_reach_their_pinned_hashes` then prints the new table.

const PINNED: &[(&str, u64)] = &[
    ("tower", 0x4e04_b4f0_298f_c11f),
    ("shapes", 0x6f0d_7a7a_5d49_a177),
    ("hills", 0x5e71_797b_314a_fa89),
    ("bullets", 0x39e0_ca21_3c7b_2893),
    ("heavy", 0xcf50_513d_88cf_1bca),
    ("yard", 0x5615_dc2b_7904_6fc6),
    ("walkers", 0xeb22_9727_6ebb_080e),
    ("ragdolls", 0x3709_cf4d_d93b_d929),
    ("bridge", 0x1f36_26b4_0740_11dc),
    ("car", 0xd967_e9ed_6e18_15f8),
    ("linkages", 0x33fa_dca8_32ec_aa4d),
    ("wrecker", 0xeb4c_b347_b21e_d55a),
    ("pyramid", 0xcf81_895d_599d_bd25),
    ("pyramids", 0x6396_8bdd_6cea_affd),
    ("pile", 0x1e76_2853_8484_7786),
    ("joints", 0x8090_6735_176a_1315),
    ("terrain", 0xf9c2_12e6_dff2_7281),
    ("rays", 0x4436_d2e2_b42d_b895),
    ("sleepy", 0x070c_cfe2_7126_1379),
    ("small", 0x1352_9798_7c73_aac9),
    ("busy", 0xf049_3e12_81f4_ec0a),
    ("ragdolls150", 0x369a_0736_75c7_3662),
    ("cars", 0xa49a_7c12_f0ee_7d02),
    ("debris", 0x242b_4633_300f_2b55),
    ("crowd", 0xe731_c654_1e58_64a5),
];

pub(super) const fn pinned(name: &str) -> u64 {
    let mut index = 0;
    while !PINNED[index].0.as_bytes().eq_ignore_ascii_case(name.as_bytes()) {
        index += 1;
    }
    PINNED[index].1
}
