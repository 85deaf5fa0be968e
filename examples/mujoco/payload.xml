<mujoco model="arm with a payload">
  <option timestep="0.002" integrator="RK4"/>
  <worldbody>
    <body pos="0 0 1">
      <joint name="shoulder" type="hinge" axis="0 -1 0" damping="1" armature="0.1"/>
      <geom name="link" type="cylinder" fromto="0 0 0 0.4 0 0" size="0.005" mass="1"/>
      <geom name="payload" type="sphere" pos="0.4 0 0" size="0.02" mass="0.85"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="shoulder" ctrlrange="-15 15"/>
  </actuator>
  <sensor>
    <jointpos joint="shoulder"/>
    <jointvel joint="shoulder"/>
  </sensor>
  <custom>
    <numeric name="counts" data="0.000383495196971"/>
  </custom>
</mujoco>
