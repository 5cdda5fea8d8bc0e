<?xml version="1.0" encoding="UTF-8"?>
<MetaDataObject xmlns="http://v8.1c.ru/8.3/MDClasses" xmlns:v8="http://v8.1c.ru/8.1/data/core" xmlns:xr="http://v8.1c.ru/8.3/xcf/readable" xmlns:cfg="http://v8.1c.ru/8.1/data/enterprise/current-config" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" version="2.20">
	<DocumentJournal>
		<Properties>
			<Name>Складские</Name>
			<RegisteredDocuments>
				<xr:Item xsi:type="xr:MDObjectRef">Document.Приход</xr:Item>
				<xr:Item xsi:type="xr:MDObjectRef">Document.Возврат</xr:Item>
			</RegisteredDocuments>
		</Properties>
		<ChildObjects>
			<Column>
				<Properties>
					<Name>Сумма</Name>
					<References>
						<xr:Item xsi:type="xr:MDObjectRef">Document.Приход.Attribute.Сумма</xr:Item>
						<xr:Item xsi:type="xr:MDObjectRef">Document.Возврат.Attribute.Сумма</xr:Item>
					</References>
				</Properties>
			</Column>
			<Column>
				<Properties>
					<Name>Склад</Name>
					<References>
						<xr:Item xsi:type="xr:MDObjectRef">Document.Приход.Attribute.Склад</xr:Item>
					</References>
				</Properties>
			</Column>
		</ChildObjects>
	</DocumentJournal>
</MetaDataObject>
