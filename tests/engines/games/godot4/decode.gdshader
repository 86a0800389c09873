shader_type canvas_item;

#include "res://assets/data/material.gdshaderinc"

uniform sampler2D page;

void fragment() {
	COLOR = vec4(assetc_sample_normal(page, UV).xy * 0.5 + 0.5, assetc_sample_reflectivity(page, UV), 1.0);
}
