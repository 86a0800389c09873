<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" name="terrain" tilewidth="48" tileheight="48" tilecount="112" columns="16">
 <image source="terrain.png" width="768" height="336"/>
 <tile id="49" type="water">
  <animation>
   <frame tileid="49" duration="240"/>
   <frame tileid="65" duration="240"/>
   <frame tileid="81" duration="240"/>
   <frame tileid="97" duration="240"/>
  </animation>
 </tile>
 <tile id="50" type="water">
  <animation>
   <frame tileid="50" duration="240"/>
   <frame tileid="66" duration="240"/>
   <frame tileid="82" duration="240"/>
   <frame tileid="98" duration="240"/>
  </animation>
 </tile>
 <tile id="51" type="water">
  <animation>
   <frame tileid="51" duration="240"/>
   <frame tileid="67" duration="240"/>
   <frame tileid="83" duration="240"/>
   <frame tileid="99" duration="240"/>
  </animation>
 </tile>
 <tile id="52" type="water">
  <animation>
   <frame tileid="52" duration="240"/>
   <frame tileid="68" duration="240"/>
   <frame tileid="84" duration="240"/>
   <frame tileid="100" duration="240"/>
  </animation>
 </tile>
 <tile id="53" type="water">
  <animation>
   <frame tileid="53" duration="240"/>
   <frame tileid="69" duration="240"/>
   <frame tileid="85" duration="240"/>
   <frame tileid="101" duration="240"/>
  </animation>
 </tile>
 <tile id="54" type="water">
  <animation>
   <frame tileid="54" duration="240"/>
   <frame tileid="70" duration="240"/>
   <frame tileid="86" duration="240"/>
   <frame tileid="102" duration="240"/>
  </animation>
 </tile>
 <tile id="55" type="water">
  <animation>
   <frame tileid="55" duration="240"/>
   <frame tileid="71" duration="240"/>
   <frame tileid="87" duration="240"/>
   <frame tileid="103" duration="240"/>
  </animation>
 </tile>
 <tile id="56" type="water">
  <animation>
   <frame tileid="56" duration="240"/>
   <frame tileid="72" duration="240"/>
   <frame tileid="88" duration="240"/>
   <frame tileid="104" duration="240"/>
  </animation>
 </tile>
 <tile id="57" type="water">
  <animation>
   <frame tileid="57" duration="240"/>
   <frame tileid="73" duration="240"/>
   <frame tileid="89" duration="240"/>
   <frame tileid="105" duration="240"/>
  </animation>
 </tile>
 <tile id="58" type="water">
  <animation>
   <frame tileid="58" duration="240"/>
   <frame tileid="74" duration="240"/>
   <frame tileid="90" duration="240"/>
   <frame tileid="106" duration="240"/>
  </animation>
 </tile>
 <tile id="59" type="water">
  <animation>
   <frame tileid="59" duration="240"/>
   <frame tileid="75" duration="240"/>
   <frame tileid="91" duration="240"/>
   <frame tileid="107" duration="240"/>
  </animation>
 </tile>
 <tile id="60" type="water">
  <animation>
   <frame tileid="60" duration="240"/>
   <frame tileid="76" duration="240"/>
   <frame tileid="92" duration="240"/>
   <frame tileid="108" duration="240"/>
  </animation>
 </tile>
 <tile id="61" type="water">
  <animation>
   <frame tileid="61" duration="240"/>
   <frame tileid="77" duration="240"/>
   <frame tileid="93" duration="240"/>
   <frame tileid="109" duration="240"/>
  </animation>
 </tile>
 <tile id="62" type="water">
  <animation>
   <frame tileid="62" duration="240"/>
   <frame tileid="78" duration="240"/>
   <frame tileid="94" duration="240"/>
   <frame tileid="110" duration="240"/>
  </animation>
 </tile>
 <tile id="63" type="water">
  <objectgroup><object id="1" x="0" y="0" width="48" height="48"/></objectgroup>
  <animation>
   <frame tileid="63" duration="240"/>
   <frame tileid="79" duration="240"/>
   <frame tileid="95" duration="240"/>
   <frame tileid="111" duration="240"/>
  </animation>
 </tile>
</tileset>
