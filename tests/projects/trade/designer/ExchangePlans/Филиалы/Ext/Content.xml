<?xml version="1.0" encoding="UTF-8"?>
<ExchangePlanContent xmlns="http://v8.1c.ru/8.3/xcf/extrnprops">
	<Item>
		<Metadata>Catalog.Товары</Metadata>
		<AutoRecord>Allow</AutoRecord>
	</Item>
	<Item>
		<Metadata>Document.Приход</Metadata>
		<AutoRecord>Deny</AutoRecord>
	</Item>
</ExchangePlanContent>
