// Uses exported shaders as a person would. `value` is an expression of the point p: a 4-vector.
import * as THREE from "three";
import { EffectComposer } from "three/addons/postprocessing/EffectComposer.js";
import { OutputPass } from "three/addons/postprocessing/OutputPass.js";
import { RenderPass } from "three/addons/postprocessing/RenderPass.js";

const gl = new OffscreenCanvas(1, 1).getContext("webgl2");

/** `images` are each sampler's, in order: {width, height, srgb, bytes}. */
export function glsl(code, value, uniforms, points, images = []) {
  const program = gl.createProgram();
  const vertex = `in vec4 place; flat out vec3 p; uniform float count;
    void main() {
      p = place.xyz;
      gl_PointSize = 1.0;
      gl_Position = vec4((float(gl_VertexID) + 0.5) / count * 2.0 - 1.0, 0.0, 0.0, 1.0);
    }`;
  const fragment = `${code}\nflat in vec3 p; out vec4 color; void main() { color = ${value}; }`;
  for (const [type, text] of [
    [gl.VERTEX_SHADER, vertex],
    [gl.FRAGMENT_SHADER, fragment],
  ]) {
    const shader = gl.createShader(type);
    gl.shaderSource(shader, `#version 300 es\n${text}`);
    gl.compileShader(shader);
    if (!gl.getShaderParameter(shader, gl.COMPILE_STATUS)) throw Error(gl.getShaderInfoLog(shader));
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (!gl.getProgramParameter(program, gl.LINK_STATUS)) throw Error(gl.getProgramInfoLog(program));
  gl.useProgram(program);
  const count = points.length / 4;
  for (const [name, values] of Object.entries({ ...uniforms, count: [count] })) {
    const type = code.includes(`uniform int ${name};`) ? "i" : "f";
    gl[`uniform${values.length}${type}v`](gl.getUniformLocation(program, name), values);
  }
  [...code.matchAll(/sampler2D (\w+)/g)].forEach(([, name], unit) => {
    const { width, height, srgb, bytes } = images[unit];
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, gl.createTexture());
    gl.texStorage2D(gl.TEXTURE_2D, 1, srgb ? gl.SRGB8_ALPHA8 : gl.RGBA8, width, height);
    const texels = new Uint8Array(bytes);
    gl.texSubImage2D(gl.TEXTURE_2D, 0, 0, 0, width, height, gl.RGBA, gl.UNSIGNED_BYTE, texels);
    gl.uniform1i(gl.getUniformLocation(program, name), unit);
  });
  gl.bindBuffer(gl.ARRAY_BUFFER, gl.createBuffer());
  gl.bufferData(gl.ARRAY_BUFFER, new Float32Array(points), gl.STATIC_DRAW);
  gl.enableVertexAttribArray(0);
  gl.vertexAttribPointer(0, 4, gl.FLOAT, false, 0, 0);

  gl.getExtension("EXT_color_buffer_float");
  const target = gl.createRenderbuffer();
  gl.bindRenderbuffer(gl.RENDERBUFFER, target);
  gl.renderbufferStorage(gl.RENDERBUFFER, gl.RGBA32F, count, 1);
  gl.bindFramebuffer(gl.FRAMEBUFFER, gl.createFramebuffer());
  gl.framebufferRenderbuffer(gl.FRAMEBUFFER, gl.COLOR_ATTACHMENT0, gl.RENDERBUFFER, target);
  gl.viewport(0, 0, count, 1);
  gl.drawArrays(gl.POINTS, 0, count);
  const pixels = new Float32Array(points.length);
  gl.readPixels(0, 0, count, 1, gl.RGBA, gl.FLOAT, pixels);
  return [...pixels];
}

const device = await (await navigator.gpu.requestAdapter()).requestDevice();

/** `uniforms` holds the floats for each binding of group 0. A buffer of tables follows them. */
export async function wgsl(code, value, uniforms, points, images = []) {
  // An automatic layout leaves out a uniform that nothing mentions.
  const bound = code.matchAll(/@binding\(\d+\) var(?:<uniform>)? (\w+)/g);
  const mentions = [...bound].map(([, name]) => `_ = ${name};`);
  const module = device.createShaderModule({
    code: `${code}
      @group(1) @binding(0) var<storage, read_write> data: array<vec4f>;
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        ${mentions.join(" ")}
        let p = data[id.x].xyz;
        data[id.x] = ${value};
      }`,
  });
  const { messages } = await module.getCompilationInfo();
  if (messages.length) throw Error(messages.map((m) => `${m.lineNum}: ${m.message}`).join("\n"));
  const pipeline = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const filled = (values, usage) => {
    const array = Array.isArray(values) ? new Float32Array(values) : values;
    const size = array.byteLength;
    const buffer = device.createBuffer({ size, usage: usage | GPUBufferUsage.COPY_DST });
    device.queue.writeBuffer(buffer, 0, array);
    return buffer;
  };
  const data = filled(points, GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC);
  const result = filled(points, GPUBufferUsage.MAP_READ);
  const groups = [uniforms.map((floats) => filled(floats, GPUBufferUsage.UNIFORM)), [data]];
  // The export's comment gives the JavaScript that finds its tables.
  const recipe = code.match(/(?<=^\/\/ {3})const .*/gm)?.join("\n");
  if (recipe) {
    const bytes = new Function("code", `${recipe} return bytes;`)(code);
    groups[0].push(filled(bytes, GPUBufferUsage.STORAGE));
  }
  for (const { width, height, srgb, bytes } of images) {
    const [size, format] = [[width, height], srgb ? "rgba8unorm-srgb" : "rgba8unorm"];
    const usage = GPUTextureUsage.TEXTURE_BINDING | GPUTextureUsage.COPY_DST;
    const texture = device.createTexture({ size, format, usage });
    device.queue.writeTexture({ texture }, new Uint8Array(bytes), { bytesPerRow: 4 * width }, size);
    groups[0].push(texture.createView(), device.createSampler());
  }

  device.pushErrorScope("validation");
  const encoder = device.createCommandEncoder();
  const pass = encoder.beginComputePass();
  pass.setPipeline(pipeline);
  groups.forEach((buffers, k) => {
    const entries = buffers.map((item, binding) => ({
      binding,
      resource: item instanceof GPUBuffer ? { buffer: item } : item,
    }));
    const layout = pipeline.getBindGroupLayout(k);
    pass.setBindGroup(k, device.createBindGroup({ layout, entries }));
  });
  pass.dispatchWorkgroups(points.length / 4 / 64);
  pass.end();
  encoder.copyBufferToBuffer(data, 0, result, 0, result.size);
  device.queue.submit([encoder.finish()]);
  const error = await device.popErrorScope();
  if (error) throw Error(error.message);
  await result.mapAsync(GPUMapMode.READ);
  return [...new Float32Array(result.getMappedRange())];
}

const renderer = new THREE.WebGLRenderer({ canvas: new OffscreenCanvas(1, 1) });
renderer.debug.onShaderError = (context, _program, vertex, fragment) => {
  throw Error(context.getShaderInfoLog(vertex) + context.getShaderInfoLog(fragment));
};

/**
 * A square of side `extent` at the height y, over black. From above, rows run along +z from the
 * top; from below, from the bottom. With `turned` the mesh is rotated, and not its geometry.
 * `sun` points at a light under which white shows as 1. `scale` enlarges the mesh and the view.
 * With `ambient`, a light from all sides shows white as 1. `colors` are the vertices' own.
 * `uniforms` are set by the ends of their names. By default fine noise is told not to fade.
 * The result is linear floats, or the screen's bytes if `screen` is "direct" or "composer".
 */
export async function three(text, view) {
  const { size, extent, y = 0, below = false, turned = false, screen, sun, scale = 1 } = view;
  const url = URL.createObjectURL(new Blob([text], { type: "text/javascript" }));
  const loaded = new Promise((resolve) => {
    THREE.DefaultLoadingManager.onLoad = resolve;
  });
  const made = (await import(url)).createMaterial();
  const material = view.cloned ? made.clone() : made;
  for (const [name, uniform] of Object.entries(material.uniforms ?? {})) {
    const own = Object.keys(view.uniforms ?? { fade: 0 }).find((key) => name.endsWith(`_${key}`));
    if (own) uniform.value = view.uniforms?.[own] ?? 0;
  }
  if (text.includes("TextureLoader")) await loaded;
  const mesh = new THREE.Mesh(new THREE.PlaneGeometry(extent, extent), material);
  (turned ? mesh : mesh.geometry).rotateX(-Math.PI / 2);
  mesh.geometry.translate(0, y, 0);
  mesh.scale.setScalar(scale);
  if (view.colors) {
    mesh.geometry.setAttribute("color", new THREE.Float32BufferAttribute(view.colors, 3));
  }
  const half = (scale * extent) / 2;
  const camera = new THREE.OrthographicCamera(-half, half, half, -half);
  camera.position.set(0, below ? -5 : 5, 0);
  camera.up.set(0, 0, below ? 1 : -1);
  camera.lookAt(0, 0, 0);
  const scene = new THREE.Scene().add(mesh);
  if (sun) {
    const light = new THREE.DirectionalLight(0xffffff, Math.PI);
    light.position.set(...sun);
    scene.add(light);
  }
  if (view.ambient) scene.add(new THREE.AmbientLight(0xffffff, Math.PI));
  if (screen) return onScreen(scene, camera, size, screen === "composer");
  const target = new THREE.WebGLRenderTarget(size, size, { type: THREE.FloatType });
  renderer.getContext().getExtension("EXT_float_blend");
  renderer.setRenderTarget(target);
  renderer.render(scene, camera);
  const pixels = new Float32Array(4 * size * size);
  renderer.readRenderTargetPixels(target, 0, 0, size, size, pixels);
  return [...pixels];
}

function onScreen(scene, camera, size, composed) {
  renderer.setRenderTarget(null);
  renderer.setSize(size, size, false);
  if (composed) {
    const composer = new EffectComposer(renderer);
    composer.addPass(new RenderPass(scene, camera));
    composer.addPass(new OutputPass());
    composer.render();
  } else {
    renderer.render(scene, camera);
  }
  const context = renderer.getContext();
  const bytes = new Uint8Array(4 * size * size);
  context.readPixels(0, 0, size, size, context.RGBA, context.UNSIGNED_BYTE, bytes);
  return [...bytes];
}

export { lit, played, worn } from "./models.js";
