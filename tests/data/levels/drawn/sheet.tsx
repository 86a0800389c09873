<?xml version="1.0" encoding="UTF-8"?>
<tileset name="sheet" tilewidth="16" tileheight="16" tilecount="8" columns="4">
 <image source="sheet.png" width="64" height="32"/>
 <tile id="0"><objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup></tile>
 <tile id="1"><objectgroup><object id="2" x="0" y="0" width="16" height="16"/></objectgroup></tile>
 <tile id="2" type="ice">
  <properties><property name="grip" type="float" value="0.25"/></properties>
  <objectgroup><object id="1" x="0" y="0" width="16" height="16"/></objectgroup>
 </tile>
 <tile id="3"><objectgroup><object id="1" name="slope" x="0" y="16"><polygon points="0,0 16,0 16,-8"/></object></objectgroup></tile>
 <tile id="5"><animation><frame tileid="5" duration="100"/><frame tileid="6" duration="250"/><frame tileid="7" duration="50"/></animation></tile>
</tileset>
