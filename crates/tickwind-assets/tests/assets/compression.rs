use crate::fixtures::*;
use draco_core::{
    DataType, EncoderBuffer, EncoderOptions, GeometryAttributeType, MeshEncoder, PointAttribute,
};
use meshoptimizer_rs::codec::{
    IndexEncoding, VertexEncoding, encode_index_buffer, encode_vertex_buffer,
};
use serde_json::json;
use tickwind_assets::Model;
use tickwind_math::Vec4;

/// Two triangles of a 2×3 rectangle.
const CORNERS: [f32; 12] = [0., 0., 0., 2., 0., 0., 2., 3., 0., 0., 3., 0.];
const INDICES: [u32; 6] = [0, 1, 2, 0, 2, 3];

fn rectangle(extension: &str) -> Gltf {
    let mut gltf = Gltf::new(&CORNERS);
    gltf.primitive()["indices"] =
        gltf.accessor("SCALAR", U32, &INDICES.map(|index| index as f32)).into();
    gltf.json["extensionsRequired"] = json!([extension]);
    // Only the compressed copy may be read.
    gltf.binary.fill(0xff);
    gltf
}

fn assert_rectangle(model: &Model) {
    assert!((model.meshes[0].area() - 6.0).abs() < 1e-3);
    assert_near(model.meshes[0].normals[0], [0.0, 0.0, 1.0]);
}

#[test]
fn meshopt_views_are_decoded() {
    let mut gltf = rectangle("EXT_meshopt_compression");
    let work = &mut Default::default();
    let vertices =
        encode_vertex_buffer(&pack(F32, &CORNERS), 4, 12, VertexEncoding::new(0, 2).unwrap(), work);
    let indices = encode_index_buffer(&INDICES, IndexEncoding::default(), work);
    let streams = [(vertices, "ATTRIBUTES", 4, 12), (indices, "TRIANGLES", 6, 4)];
    for (view, (bytes, mode, count, stride)) in streams.into_iter().enumerate() {
        let stored = gltf.view(&bytes.unwrap());
        let mut packed = gltf.json["bufferViews"][stored].clone();
        (packed["mode"], packed["count"], packed["byteStride"]) =
            (mode.into(), count.into(), stride.into());
        gltf.json["bufferViews"][view]["extensions"] = json!({"EXT_meshopt_compression": packed});
    }
    assert_rectangle(&gltf.load().unwrap());

    let packed = "/bufferViews/0/extensions/EXT_meshopt_compression/count";
    *gltf.json.pointer_mut(packed).unwrap() = 4000.into();
    assert_refused(gltf.load(), "bufferViews[0]: its meshopt data is corrupt");
    *gltf.json.pointer_mut(packed).unwrap() = u32::MAX.into();
    assert_refused(gltf.load(), "Limits::bytes");
}

#[test]
fn the_later_meshopt_stream_and_its_colour_filter_are_decoded() {
    let mut gltf = Gltf::new(&TRIANGLE);
    gltf.attribute("COLOR_0", "VEC4", U8, &[0.0; 12])["normalized"] = true.into();
    // Luma, two differences, and an alpha whose top bit gives the precision.
    let (filtered, encoding) = ([100, 50, 20, 255].repeat(3), VertexEncoding::new(1, 2).unwrap());
    let stream = encode_vertex_buffer(&filtered, 3, 4, encoding, &mut Default::default());
    let stored = gltf.view(&stream.unwrap());
    let mut packed = gltf.json["bufferViews"][stored].clone();
    (packed["mode"], packed["filter"]) = ("ATTRIBUTES".into(), "COLOR".into());
    (packed["count"], packed["byteStride"]) = (3.into(), 4.into());
    gltf.json["bufferViews"][1]["extensions"] = json!({"KHR_meshopt_compression": packed});
    let color = gltf.load().unwrap().meshes[0].colors[2] * 255.0;
    assert_eq!(
        color.round(),
        Vec4::new(100.0 + 50.0 - 20.0, 100.0 + 20.0, 100.0 - 50.0 - 20.0, 255.0)
    );
}

#[test]
fn draco_primitives_are_decoded_and_their_integers_normalised() {
    let mut mesh = draco_core::Mesh::new();
    for (kind, width, data, bytes) in [
        (GeometryAttributeType::Position, 3, DataType::Float32, pack(F32, &CORNERS)),
        (GeometryAttributeType::Color, 4, DataType::Uint8, [255, 0, 51, 255].repeat(4)),
    ] {
        let mut attribute = PointAttribute::new();
        attribute.init(kind, width, data, false, 4);
        attribute.buffer_mut().write(0, &bytes);
        mesh.add_attribute(attribute);
    }
    mesh.set_num_faces(2);
    mesh.set_faces_from_flat_indices(&INDICES);
    let (mut encoder, mut packed) = (MeshEncoder::new(), EncoderBuffer::new());
    encoder.set_mesh(mesh);
    encoder.encode(&EncoderOptions::new(), &mut packed).unwrap();

    let mut gltf = rectangle("KHR_draco_mesh_compression");
    gltf.attribute("COLOR_0", "VEC4", U8, &[0.0; 16])["normalized"] = true.into();
    let view = gltf.view(packed.data());
    let extension = json!({"bufferView": view, "attributes": {"POSITION": 0, "COLOR_0": 1}});
    gltf.primitive()["extensions"] = json!({"KHR_draco_mesh_compression": extension});
    let model = gltf.load().unwrap();
    assert_rectangle(&model);
    assert_eq!(model.meshes[0].colors[0], Vec4::new(1.0, 0.0, 0.2, 1.0));

    gltf.json["bufferViews"][view]["byteLength"] = 20.into();
    assert_refused(gltf.load(), "primitives[0]: its Draco data is refused");
}
