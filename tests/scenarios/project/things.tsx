<tileset name="things" tilewidth="16" tileheight="32" tilecount="3" columns="0">
 <tile id="0"><image source="art/coin.png"/></tile>
 <tile id="1"><image source="art/door.png"/></tile>
 <tile id="2"><image source="art/gem.png"/></tile>
</tileset>
