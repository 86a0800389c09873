//! The decoding functions, under real compilers. `tests/browser` runs the GLSL.

use naga::valid::{Capabilities, ValidationFlags, Validator};

use crate::support::*;

/// The default layout, and one whose fields are split oddly and named like keywords.
const LAYOUTS: [(&str, &str); 2] = [
    ("shininess = 1", "reflectivity"),
    (
        "float = 1\n[material]\nr = ['vec2:1', 'normal.x:6', 'float:1']\ng = 'normal.y:7'\nb = ['mix:3', 'in:5']\na = []",
        "float",
    ),
];

/// Each layout's source in a language, and an expression that calls its functions.
fn sources(language: &str) -> impl Iterator<Item = (Project, String, String)> {
    LAYOUTS.into_iter().map(move |(layout, field)| {
        let project = Project::new(&format!("{PLAIN}{layout}"));
        project.paint("art/a.png", &solid(1, 1, RED));
        project.build();
        let source =
            String::from_utf8(project.read(format!("build/{}", project.index().shaders[language])))
                .unwrap();
        (
            project,
            source,
            format!("assetc_sample_normal(page, uv), assetc_sample_{field}(page, uv)"),
        )
    })
}

fn validate(module: &naga::Module) {
    Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module).unwrap();
}

#[test]
fn naga_accepts_the_wgsl() {
    for (_, source, call) in sources("wgsl") {
        let main = format!(
            "@group(0) @binding(0) var page: texture_2d<f32>;\n\
             @fragment fn main(@location(0) uv: vec2f) -> @location(0) vec4f {{ return vec4f({call}); }}"
        );
        validate(&naga::front::wgsl::parse_str(&(source + &main)).unwrap());
    }
}

#[test]
fn naga_accepts_the_glsl() {
    for (_, source, call) in sources("glsl") {
        let shader = format!(
            "#version 450\n#define ASSETC_PAGE texture2D\n{source}layout(binding = 0) uniform texture2D page;\n\
             layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color; void main() {{ color = vec4({call}); }}"
        );
        validate(
            &naga::front::glsl::Frontend::default()
                .parse(&naga::ShaderStage::Fragment.into(), &shader)
                .unwrap(),
        );
    }
}

#[test]
fn a_project_without_a_material_has_no_shaders() {
    let project = Project::new(PLAIN);
    project.paint("art/a.png", &solid(1, 1, RED));
    project.build();
    assert!(project.index().shaders.is_empty());
}

#[test]
#[ignore = "needs glslang"]
fn glslang_accepts_the_hlsl() {
    for (project, source, call) in sources("hlsl") {
        project.write("a.hlsl", format!("{source}Texture2D page;\nfloat4 main(float2 uv : TEXCOORD) : SV_Target {{ return float4({call}); }}"));
        let run = Run::of(
            &mut project
                .command("glslangValidator", &["-D", "-V", "-S", "frag", "-e", "main", "a.hlsl"]),
        );
        assert_eq!(run.code, 0, "{}", run.stdout);
    }
}

#[test]
#[ignore = "needs Godot 3 and Xvfb"]
fn godot_accepts_its_shader() {
    for (project, source, call) in sources("godot") {
        let shader = format!(
            "shader_type canvas_item;\n{source}uniform sampler2D marker;\nvec4 shade(sampler2D page, vec2 uv) {{ return vec4({call}); }}\n"
        );
        project
            .write("godot/a.shader", shader + "void fragment() { COLOR = shade(marker, UV); }\n");
        project.write("godot/project.godot", "config_version=4\n");
        // A shader has its parameters only if it compiles.
        project.write("godot/a.gd", "extends SceneTree\nfunc _init():\n\tvar shader = load('res://a.shader')\n\
             \tprint('parameters: ', VisualServer.shader_get_param_list(shader.get_rid()).size())\n\tquit()\n");
        let godot = [
            "-a",
            "godot3",
            "--audio-driver",
            "Dummy",
            "--video-driver",
            "GLES3",
            "--path",
            "godot",
            "-s",
            "a.gd",
        ];
        let run = Run::of(project.command("xvfb-run", &godot).env("HOME", project.path("")));
        assert!(run.stdout.contains("parameters: 1"), "{}{}", run.stdout, run.stderr);
    }
}
