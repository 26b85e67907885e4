// Draws a .glb with Three.js's own loader and materials.

import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { OBJLoader } from "three/addons/loaders/OBJLoader.js";

/** Linear floats, bottom row first. A white surface that faces the sun shows 1. */
export async function lit(base64, view) {
  return drawn((await load(base64)).scene, view);
}

/**
 * Likewise, with an exported material on all its meshes, at a `time` of its first animation.
 * `images` are in base64 too, by name. With `obj` the model is one. `uniforms` go by their ends.
 */
export async function worn(text, images, base64, view) {
  const { scene, animations } = view.obj
    ? { scene: new OBJLoader().parse(atob(base64)) }
    : await load(base64);
  const manager = THREE.DefaultLoadingManager;
  manager.setURLModifier((name) => `data:image/png;base64,${images[name]}`);
  const loaded = new Promise((resolve) => {
    manager.onLoad = resolve;
  });
  const url = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const material = (await import(url)).createMaterial();
  manager.setURLModifier(undefined);
  if (text.includes("TextureLoader")) await loaded;
  for (const [end, value] of Object.entries({ _fade: 0, ...view.uniforms })) {
    const name = Object.keys(material.uniforms).find((each) => each.endsWith(end));
    if (name) material.uniforms[name].value = value;
  }
  scene.traverse((part) => {
    if (part.isMesh) part.material = material;
  });
  if (view.time !== undefined) {
    const mixer = new THREE.AnimationMixer(scene);
    mixer.clipAction(animations[0]).play();
    mixer.setTime(view.time);
  }
  return drawn(scene, view);
}

const renderer = new THREE.WebGLRenderer({ canvas: new OffscreenCanvas(1, 1) });
renderer.debug.onShaderError = (context, _program, vertex, fragment) => {
  throw Error(context.getShaderInfoLog(vertex) + context.getShaderInfoLog(fragment));
};

function drawn(model, { size, eye, fov, sun, at = [0, 0, 0] }) {
  const light = new THREE.DirectionalLight(0xffffff, Math.PI);
  light.position.set(...sun);
  const camera = new THREE.PerspectiveCamera(fov);
  camera.position.set(...eye);
  camera.lookAt(...at);
  const target = new THREE.WebGLRenderTarget(size, size, { type: THREE.FloatType });
  renderer.setRenderTarget(target);
  renderer.render(new THREE.Scene().add(model, light), camera);
  const pixels = new Float32Array(4 * size * size);
  renderer.readRenderTargetPixels(target, 0, 0, size, size, pixels);
  target.dispose();
  return [...pixels];
}

/** Where each corner of each triangle is, at each of these times of the first animation. */
export async function played(base64, times) {
  const { scene, animations } = await load(base64);
  const mixer = new THREE.AnimationMixer(scene);
  mixer.clipAction(animations[0]).play();
  return times.map((time) => {
    mixer.setTime(time);
    scene.updateMatrixWorld(true);
    const corners = [];
    scene.traverse((mesh) => {
      if (!mesh.isMesh) return;
      const { index, attributes } = mesh.geometry;
      for (let k = 0; k < (index ?? attributes.position).count; k++) {
        const corner = mesh.getVertexPosition(index ? index.getX(k) : k, new THREE.Vector3());
        corners.push(mesh.localToWorld(corner).toArray());
      }
    });
    return corners;
  });
}

/** @param {string} base64 */
function load(base64) {
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  return new GLTFLoader().parseAsync(bytes.buffer, "");
}
