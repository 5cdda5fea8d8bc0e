<?xml version="1.0" encoding="UTF-8"?>
<MetaDataObject xmlns="http://v8.1c.ru/8.3/MDClasses" xmlns:v8="http://v8.1c.ru/8.1/data/core" xmlns:xr="http://v8.1c.ru/8.3/xcf/readable" xmlns:cfg="http://v8.1c.ru/8.1/data/enterprise/current-config" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" version="2.20">
	<CommonAttribute>
		<Properties>
			<Name>Автор</Name>
			<Type>
				<v8:Type>xs:string</v8:Type>
				<v8:StringQualifiers>
					<v8:Length>20</v8:Length>
					<v8:AllowedLength>Variable</v8:AllowedLength>
				</v8:StringQualifiers>
			</Type>
			<AutoUse>DontUse</AutoUse>
			<DataSeparation>DontUse</DataSeparation>
			<Content>
				<xr:Item>
					<xr:Metadata>Document.Приход</xr:Metadata>
					<xr:Use>Use</xr:Use>
				</xr:Item>
			</Content>
		</Properties>
	</CommonAttribute>
</MetaDataObject>
