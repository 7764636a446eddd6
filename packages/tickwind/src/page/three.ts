// Drawing a game in a three.js scene.

import { BufferGeometry, Float32BufferAttribute, MathUtils, Mesh, MeshStandardMaterial, type Object3D, type PerspectiveCamera, type Scene, SRGBColorSpace } from "three";
import type { Finish, Pose } from "../engine/built-in.ts";
import type { Game } from "../game.ts";
import type { Frame } from "../world/contexts.ts";
import type { Entity } from "../world/types.ts";
import { type Changes, type DrawnPage, type PageOptions, playAndDraw } from "./index.ts";

export interface ThreeOptions extends PageOptions {
  /** It gets an object for each entity that has a `Look` or a `Figure`. */
  scene: Scene;
  /** It is placed as the game's own camera is. Leave it out to place yours yourself. */
  camera?: PerspectiveCamera;
  /** Gives an object of your own for an entity, or nothing for a mesh of its shape and its `Look`. */
  create?(frame: Frame, entity: Entity): Object3D | undefined;
  /** Is told when such an object has been taken out of the scene. */
  dispose?(object: Object3D): void;
  /** Draws the scene, once all is in its place. */
  render(frame: Frame): void;
}

interface Thing {
  entity: Entity;
  object: Object3D;
  /** `undefined` if the object is the page's own. */
  material?: MeshStandardMaterial;
}

/** Roughness and metalness. */
const SURFACES: Partial<Record<Finish, [number, number]>> = { Glossy: [0.25, 0], Metal: [0.35, 1], Ball: [0.4, 0] };
const MATT = [0.85, 0];

function place(object: Object3D, { position, rotation }: Pose): void {
  object.position.copy(position);
  object.quaternion.copy(rotation);
}

function geometryOf({ positions, normals, indices }: Changes["meshes"][number]): BufferGeometry {
  const geometry = new BufferGeometry().setAttribute("position", new Float32BufferAttribute(positions, 3)).setIndex(indices);
  return normals.length > 0 ? geometry.setAttribute("normal", new Float32BufferAttribute(normals, 3)) : geometry;
}

function dress({ object, material }: Thing, { color: [red, green, blue, alpha], finish, scale }: Changes["shown"][number]): void {
  object.visible = alpha > 0;
  if (!material) return;
  object.scale.copy(scale);
  material.color.setRGB(red / 255, green / 255, blue / 255, SRGBColorSpace);
  material.emissive.copy(material.color).multiplyScalar(Number(finish === "Glow"));
  [material.roughness, material.metalness] = SURFACES[finish] ?? MATT;
  Object.assign(material, { opacity: alpha / 255, transparent: alpha < 255, needsUpdate: true });
}

/** Plays the game, and keeps a three.js scene in step with it. Only what moves is touched in a frame. */
export function playInThree(game: Game, options: ThreeOptions): Promise<DrawnPage> {
  const { scene, camera } = options;
  const [things, geometries] = [new Map<number, Thing>(), new Map<number, BufferGeometry>()];

  function add(frame: Frame, { id, entity, mesh }: Changes["shown"][number]): Thing {
    const [own, geometry] = [options.create?.(frame, entity), geometries.get(mesh)];
    const material = own ? undefined : new MeshStandardMaterial({ flatShading: !geometry?.hasAttribute("normal") });
    const thing = { entity, material, object: own ?? Object.assign(new Mesh(geometry, material), { castShadow: true, receiveShadow: true }) };
    thing.object.userData.entity = entity;
    scene.add(thing.object);
    things.set(id, thing);
    return thing;
  }

  function remove(id: number): void {
    const thing = things.get(id);
    things.delete(id);
    thing?.object.removeFromParent();
    if (thing?.material) thing.material.dispose();
    else if (thing) options.dispose?.(thing.object);
  }

  return playAndDraw(game, (frame, changes) => {
    changes.removed.forEach(remove);
    for (const id of changes.removedMeshes) {
      geometries.get(id)?.dispose();
      geometries.delete(id);
    }
    for (const mesh of changes.meshes) geometries.set(mesh.id, geometryOf(mesh));
    for (const shown of changes.shown) dress(things.get(shown.id) ?? add(frame, shown), shown);
    for (const [id, pose] of changes.moved) {
      const thing = things.get(id);
      // A character's capsule is centred above its feet, and the page's own object stands on them.
      if (thing) place(thing.object, (!thing.material && frame.pose(thing.entity)) || pose);
    }
    if (camera) {
      const { pose, fov } = frame.camera();
      place(camera, pose);
      camera.fov = MathUtils.radToDeg(fov) || camera.fov;
      camera.updateProjectionMatrix();
    }
    options.render(frame);
  }, options);
}
