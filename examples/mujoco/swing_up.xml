<mujoco model="pendulum">
  <option timestep="0.002" integrator="RK4"/>
  <worldbody>
    <body pos="0 0 1">
      <joint name="pivot" type="hinge" axis="0 1 0" damping="0.02"/>
      <geom name="rod" type="cylinder" fromto="0 0 0 0 0 -0.5" size="0.01" mass="0.2"/>
      <geom name="bob" type="sphere" pos="0 0 -0.5" size="0.04" mass="0.9"/>
    </body>
  </worldbody>
  <actuator>
    <motor joint="pivot" ctrlrange="-2.5 2.5"/>
  </actuator>
  <sensor>
    <jointpos joint="pivot"/>
    <jointvel joint="pivot"/>
  </sensor>
</mujoco>
