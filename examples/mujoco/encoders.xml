<mujoco model="cart-pole with encoders">
  <option timestep="0.002" integrator="RK4"/>
  <worldbody>
    <body pos="0 0 1">
      <joint name="rail" type="slide" axis="1 0 0" range="-1.5 1.5"/>
      <geom name="cart" type="box" size="0.15 0.1 0.05" mass="1"/>
      <body>
        <joint name="hinge" type="hinge" axis="0 1 0"/>
        <geom name="pole" type="cylinder" fromto="0 0 0 0 0 1" size="0.005" mass="0.105"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor joint="rail" ctrlrange="-10 10"/>
  </actuator>
  <sensor>
    <jointpos joint="rail"/>
    <jointvel joint="rail"/>
    <jointpos joint="hinge"/>
    <jointvel joint="hinge"/>
  </sensor>
  <custom>
    <numeric name="counts" data="0.0005 0.001533980787886"/>
  </custom>
</mujoco>
