<?xml version="1.0" encoding="UTF-8"?>
<tileset version="1.8" tiledversion="1.8.2" name="things" tilewidth="64" tileheight="96" tilecount="2" columns="0">
 <tile id="0">
  <image width="64" height="32" source="cloud.png"/>
 </tile>
 <tile id="1" type="crate">
  <properties>
   <property name="bodyType" value="dynamic"/>
  </properties>
  <image width="64" height="96" source="barrel.png"/>
 </tile>
</tileset>
