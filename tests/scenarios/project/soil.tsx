<tileset name="soil" tilewidth="16" tileheight="16" tilecount="2" columns="2">
 <image source="soil.png" width="32" height="16"/>
 <tile id="0" type="dirt">
  <objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
</tileset>
