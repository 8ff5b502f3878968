# A made-up rig in Kalibr's format, for trying the pipelines without cameras.
cam0:
  camera_model: pinhole
  intrinsics: [400.0, 400.0, 319.5, 179.5]
  distortion_model: radtan
  distortion_coeffs: [-0.05, 0.0, 0.0, 0.0]
  resolution: [640, 360]
cam1:
  camera_model: pinhole
  intrinsics: [400.0, 400.0, 319.5, 179.5]
  distortion_model: radtan
  distortion_coeffs: [-0.05, 0.0, 0.0, 0.0]
  resolution: [640, 360]
  T_cn_cnm1:
    - [1.0, 0.0, 0.0, -0.1]
    - [0.0, 1.0, 0.0, 0.0]
    - [0.0, 0.0, 1.0, 0.0]
    - [0.0, 0.0, 0.0, 1.0]
