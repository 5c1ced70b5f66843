<!-- The world has no pictures of its own, so its exits and actions visit these. -->
<Scenes>
  <Scene name="quay"><Narrative name="view"><Image path="img/quay.svg"/></Narrative></Scene>
  <Scene name="churchyard"><Narrative name="view"><Image path="img/churchyard.svg"/></Narrative></Scene>
  <Scene name="hut"><Narrative name="view"><Image path="img/hut.svg"/></Narrative></Scene>
  <Scene name="harbour">
    <Narrative name="view">
      <Image path="img/harbour.svg" if="not userdata.gull_fed"/>
      <Image path="img/harbour-fed.svg" if="userdata.gull_fed"/>
    </Narrative>
  </Scene>
  <Scene name="gull_gone"><Narrative name="view"><Image path="img/harbour-fed.svg"/></Narrative></Scene>
  <Scene name="gut"><Narrative name="view"><Image path="img/gut.svg"/></Narrative></Scene>
  <Scene name="fog"><Narrative name="view"><Image path="img/fog.svg"/></Narrative></Scene>
  <Scene name="pool"><Narrative name="view"><Image path="img/pool.svg"/></Narrative></Scene>

  <Scene name="meet_enid">
    <Narrative name="portrait">
      <Thumbnail image="img/enid.svg" location="left"/>
      <Goto next="enid.yack"/>
    </Narrative>
  </Scene>
  <Scene name="leave_enid">
    <Narrative name="portrait"><Thumbnail location="left" operation="hide"/></Narrative>
  </Scene>

  <Scene name="meet_sea">
    <Narrative name="portrait">
      <Thumbnail image="img/sea.svg" location="right"/>
      <Goto next="sea.yack"/>
    </Narrative>
  </Scene>
  <Scene name="leave_sea">
    <Narrative name="portrait"><Thumbnail location="right" operation="hide"/></Narrative>
  </Scene>
</Scenes>
