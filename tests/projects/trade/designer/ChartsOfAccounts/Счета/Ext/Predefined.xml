<?xml version="1.0" encoding="UTF-8"?>
<PredefinedData xmlns="http://v8.1c.ru/8.3/xcf/predef" xmlns:v8="http://v8.1c.ru/8.1/data/core" xmlns:xr="http://v8.1c.ru/8.3/xcf/readable" xmlns:cfg="http://v8.1c.ru/8.1/data/enterprise/current-config" xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance">
	<Item>
		<Name>Товары</Name>
		<Description>Товары</Description>
		<Code>41</Code>
		<AccountingFlags>
			<Flag ref="ChartOfAccounts.Счета.AccountingFlag.Количественный">true</Flag>
		</AccountingFlags>
		<ExtDimensionTypes>
			<ExtDimensionType name="ChartOfCharacteristicTypes.Аналитика.Товары">
				<Turnover>false</Turnover>
			</ExtDimensionType>
		</ExtDimensionTypes>
	</Item>
	<Item>
		<Name>Поставщики</Name>
		<Description>Поставщики</Description>
		<Code>60</Code>
		<AccountType>Passive</AccountType>
	</Item>
</PredefinedData>
